"""`conjugo project`: the conjugate law with the draws' averages of f."""

from pathlib import Path

import numpy as np
import pytest
from command import angle_gap, fit, refusal, refused, table, theory_cases, update
from pytest import approx
from scipy import special, stats

CASES = theory_cases("project_draws_")


def project(columns, family, **flags):
    return fit(columns, family, verb="project", **flags)


@pytest.mark.parametrize("name", CASES)
def test_high_precision_values(name):
    inputs, expected, tolerance = CASES[name]["inputs"], CASES[name]["expected"], CASES[name]["rtol"]
    flags = dict(units="radians") if inputs["family"] == "von_mises" else {}
    result = project(
        {"x": inputs["draws"]}, inputs["family"].replace("_", "-"), value="x", base=inputs["base"], **flags
    )
    assert angle_gap(result["centre"][0], expected["m"]) == approx(0, abs=tolerance)
    assert result["strength"][0] == approx(expected["delta"], rel=tolerance)


def test_weighted_draws_become_a_prior_that_update_takes():
    draws, weights = np.array([1.5, -0.5, 4, 2, 9]), np.array([1, 3, 0.5, 2, 0])
    result = project({"x": draws, "w": weights}, "normal", value="x", weight="w")
    mean = np.average(draws, weights=weights)
    assert (result.centre, 1 / result.strength) == approx(
        (mean, np.average((draws - mean) ** 2, weights=weights)), rel=1e-10
    )
    Path("model.json").rename("prior.json")
    posterior = update({"y": [3]}, "normal", value="y", precision=2, prior="prior.json")
    assert posterior["strength"][0] == approx(result.strength + 2, rel=1e-14)


def test_negative_binomial_draws_are_matched_by_their_beta_law():
    q = stats.beta(6, 9).rvs(300, random_state=1)
    result = project({"mu": q / (1 - q)}, "negative-binomial", value="mu")
    a, b = result.centre * result.strength, result.strength + 1
    assert special.digamma([a, b]) - special.digamma(a + b) == approx([np.log(q).mean(), np.log1p(-q).mean()], rel=1e-9)


def test_vectors():
    shares = stats.dirichlet([5, 2, 9]).rvs(200, random_state=2)
    result = project(dict(zip("abc", shares.T, strict=True)), "multinomial", value="a,b,c")
    alpha = np.multiply(result.centre, result.strength)
    assert special.digamma(alpha) - special.digamma(alpha.sum()) == approx(np.log(shares).mean(axis=0), rel=1e-9)
    points = stats.vonmises_fisher([0, 0.6, 0.8], 12).rvs(200, random_state=3)
    result = project(dict(zip("xyz", points.T, strict=True)), "von-mises-fisher", value="x,y,z")
    centre, kappa = stats.vonmises_fisher.fit(points)
    assert [*result.centre, result.strength] == approx([*centre, kappa], rel=1e-9)


@pytest.mark.parametrize(
    "family, draws, flags, words",
    [
        ("poisson", [2.5, 2.5, 2.5], {}, "coincide"),
        ("normal", [2.5], {}, "coincide"),
        ("binomial", [0.2, 1.0], {}, "row 2, column 'x', value '1.0': a draw must lie strictly inside"),
        ("gamma", [1e-3, 1.0, 1e3], dict(base="mean"), "too spread out"),
    ],
)
def test_refusals(family, draws, flags, words):
    assert words in refusal({"x": draws}, family, verb="project", value="x", **flags)


def test_a_density_is_projected_with_its_divergence():
    found = table("project", "--family", "poisson", "--density", "exp(-2 * log(x)^2) / x", "--model", "prior.json")
    lognormal = stats.lognorm(0.5)
    shape, rate = found["centre"][0] * found["strength"][0], found["strength"][0]
    assert (shape / rate, special.digamma(shape) - np.log(rate)) == approx((lognormal.mean(), 0), abs=1e-10)
    cross = lognormal.expect(lambda x: stats.gamma.logpdf(x, shape, scale=1 / rate))
    assert found["divergence"][0] == approx(-lognormal.entropy() - cross, rel=1e-7)
    assert update({"y": [3]}, "poisson", value="y", prior="prior.json")["strength"][0] == approx(rate + 1)


@pytest.mark.parametrize(
    "family, density, flags, centre, strength",
    [
        ("normal", "exp(-(x - 1000)^2 / 8)", [], 1000, 0.25),
        ("normal", "exp(-(x - 30)^2 / 2) + exp(-(x + 10)^2 / 2)", [], 10, 1 / 401),
        ("normal", "x > 0 && x < 3", [], 1.5, 12 / 9),
        ("binomial", "x^-0.5 * (1 - x)^2", [], 1 / 7, 3.5),
        ("gamma", "x^-5 * exp(-6 / x)", ["--base", "mean"], 2, 3),
        ("von-mises", "exp(3 * cos((x - 350) * pi / 180))", ["--units", "degrees"], 350, 3),
    ],
)
def test_densities_of_every_shape(family, density, flags, centre, strength):
    found = table("project", "--family", family, "--density", density, *flags)
    assert (found["centre"][0], found["strength"][0]) == approx((centre, strength), rel=1e-8)


def test_draws_under_a_base_that_has_no_closed_form():
    draws = stats.gamma(9, scale=0.2).rvs(200, random_state=3)
    found = project({"x": draws}, "poisson", value="x", base="1 / x + 1e-300")
    shape, _, scale = stats.gamma.fit(draws, floc=0)
    assert (found.centre, found.strength) == approx((shape * scale, 1 / scale), rel=1e-8)


@pytest.mark.parametrize(
    "family, density, words",
    [
        ("normal", "1 / (1 + x^2)", "f has no mean"),
        ("poisson", "1 / x", "no finite integral"),
        ("poisson", "0", "is 0 wherever"),
        ("multinomial", "x", "one coordinate"),
    ],
)
def test_densities_that_cannot_be_projected(family, density, words):
    assert words in refused("project", "--family", family, "--density", density)

"""Highest-density intervals, unknown variances, leaving rows out and predictive laws, against SciPy."""

import json
from pathlib import Path

import numpy as np
import pytest
from command import ROOT, angle_gap, fit, fit_arguments, refusal, table, update
from pytest import approx
from scipy import integrate, optimize, special, stats

CASES = json.loads((ROOT / "tests/data/hard_cases.json").read_text())


@pytest.mark.parametrize(
    "family, value, flags, law",
    [
        ("poisson", 3, dict(prior="shape=1.5,rate=1"), stats.gamma(4.5, scale=0.5)),
        ("poisson", 0, dict(prior="shape=1.2,rate=1"), stats.gamma(1.2, scale=0.5)),
        ("binomial", 2, dict(prior="a=1,b=30", precision=9), stats.beta(3, 37)),
        ("gamma", 2, dict(prior="shape=1,rate=3", precision=1), stats.invgamma(2, scale=5)),
        ("normal", 2, dict(prior="mean=0,sd=1", precision=3), stats.norm(1.5, 0.5)),
        ("poisson", 3, dict(prior="centre=1.5,strength=1", base="x"), stats.gamma(6.5, scale=0.5)),
    ],
)
def test_highest_density(family, value, flags, law):
    result = update({"y": [value]}, family, value="y", interval="highest-density", level=0.9, **flags)
    ends = [result["lower"][0], result["upper"][0]]
    assert np.diff(law.cdf(ends)) == approx(0.9, rel=1e-10)
    assert np.diff(law.logpdf(ends)) == approx(0, abs=1e-8)


def test_highest_density_at_an_end_of_the_range():
    case = CASES["all_successes_interval"]
    flags = dict(value="y", trials="n", prior="a=1,b=1")
    for interval, key in (("highest-density", "highest_density95"), ("equal-tailed", "central95")):
        result = update({"y": [23], "n": [23]}, "binomial", interval=interval, **flags)
        assert [result["lower"][0], result["upper"][0]] == approx(case["expected"][key], **case["tolerance"])
    result = update({"y": [0]}, "poisson", value="y", prior="shape=0.5,rate=1", interval="highest-density")
    assert (result["lower"][0], result["upper"][0]) == (0, approx(stats.gamma.ppf(0.95, 0.5, scale=0.5), rel=1e-10))


def test_a_fit_has_shorter_intervals_of_highest_density():
    columns = {"y": [0, 1, 4, 9, 2, 2, 7]}
    tailed, shortest = (
        fit(columns, "poisson", value="y", interval=kind) for kind in ("equal-tailed", "highest-density")
    )
    assert np.all(shortest["upper"] - shortest["lower"] < tailed["upper"] - tailed["lower"])


def with_unknown_variance(x, prior, **flags):
    return table(*fit_arguments({"x": x}, "normal", dict(value="x", prior=prior) | flags, "update"))


def test_unknown_variance_far_from_zero():
    case = CASES["nig_large_offset"]
    found = with_unknown_variance(case["input"]["x"], ",".join(f"{key}={case['input'][key]}" for key in "mkab"))
    assert found["estimate"][0] == approx(case["expected"]["post_m"], abs=5e-7, rel=0)
    for key, column in (("post_k", "strength"), ("post_a", "a"), ("post_b", "b")):
        assert found[column][0] == approx(case["expected"][key], **case["tolerance"])


def test_unknown_variance_gives_student_laws():
    x = np.array([1.0, 2.5, 4.0, 2.0, 0.5])
    found = with_unknown_variance(x, "m=1,k=2,a=3,b=4", predictive=True, model="prior.json")
    joint = stats.multivariate_t(np.ones(5), 4 / 3 * (np.eye(5) + 1 / 2), df=6)
    assert found["log_marginal"][0] == approx(joint.logpdf(x), rel=1e-13)
    mean = stats.t(11, 12 / 7, np.sqrt(found["b"][0] / 5.5 / 7))
    assert (found["sd"][0], found["lower"][0], found["upper"][0]) == approx(
        (mean.std(), *mean.interval(0.95)), rel=1e-11
    )
    assert with_unknown_variance(x, "prior.json")["upper"] == found["upper"]
    case = CASES["nig_predictive_variance"]
    empty = with_unknown_variance(
        [1], ",".join(f"{key}={value}" for key, value in case["input"].items()), predictive=True, weight=1e-100
    )
    new = stats.t(case["expected"]["t_df"], 3, case["expected"]["t_scale"])
    assert (empty["next_lower"][0], empty["next_upper"][0]) == approx(new.interval(0.95), **case["tolerance"])
    assert "unknown precision" in refusal({"x": x}, "normal", "update", value="x", precision=1, prior="m=1,k=2,a=3,b=4")


@pytest.mark.parametrize(
    "family, values, flags",
    [
        ("poisson", [3, 0, 10**12, 4, 7], dict(prior="shape=2,rate=1")),
        ("hyperbola", [0.3, 25, -0.2, 0.5, 1], dict(prior="mu=0,kappa=2", precision=3)),
        ("von-mises", [10, 350, 200, 40, 90], dict(prior="mu=0,kappa=2", precision=3, units="degrees")),
        ("normal", [0.3, 2.5, -0.2, 0.5, 1], dict(prior="m=0,k=1,a=2,b=2")),
    ],
)
def test_leaving_a_row_out_is_updating_without_it(family, values, flags):
    groups = list("aaabb")
    left_out = update({"g": groups, "y": values}, family, value="y", by="g", leave_one_out=True, **flags)
    whole = update({"g": groups, "y": values}, family, value="y", by="g", **flags)
    assert left_out.groups["g"].to_list() == groups and left_out.groups["row"].to_list() == list("12345")
    for row, group in enumerate(groups):
        others = update(
            {"y": [y for i, y in enumerate(values) if groups[i] == group and i != row]}, family, value="y", **flags
        )
        for column in ("n", "estimate", "upper", "strength", "log_marginal"):
            assert left_out[column][row] == approx(others[column][0], rel=1e-11)
        assert left_out["log_predictive"][row] == approx(
            whole["log_marginal"]["ab".index(group)] - others["log_marginal"][0], rel=1e-11
        )


@pytest.mark.parametrize(
    "family, value, flags, law",
    [
        ("normal", 2, dict(prior="mean=0,sd=1", precision=3, predictive=True), stats.norm(1.5, (1 / 4 + 1 / 3) ** 0.5)),
        ("poisson", 7, dict(prior="shape=2,rate=1", next_precision=6), stats.nbinom(9, 2 / 8)),
        ("poisson", 7, dict(prior="centre=2,strength=1", base="x^2", next_precision=6), stats.nbinom(12, 2 / 8)),
        ("binomial", 3, dict(prior="a=2,b=5", precision=9, next_precision=40), stats.betabinom(40, 5, 11)),
        ("negative-binomial", 4, dict(prior="a=2,b=5", precision=3, predictive=True), stats.betanbinom(3, 8, 6)),
        ("gamma", 2, dict(prior="shape=4,rate=3", precision=2, predictive=True), stats.betaprime(2, 6, scale=3.5)),
    ],
)
def test_predictive_intervals(family, value, flags, law):
    result = update({"y": [value]}, family, value="y", **flags)
    assert [result[f"next_{key}"][0] for key in ("mean", "lower", "upper")] == approx(
        [law.mean(), *law.interval(0.95)], rel=1e-8
    )


@pytest.mark.parametrize("family, period", [("von-mises", 360), ("axial", 180)])
def test_a_predictive_arc(family, period):
    result = update(
        {"y": [10]}, family, value="y", units="degrees", precision=4, prior="mu=170,kappa=6", predictive=True
    )
    strength = result["strength"][0]
    half = angle_gap(result["next_upper"][0], result["estimate"][0], period) * 2 * np.pi / period
    mass = integrate.quad(lambda t: special.i0(abs(strength + 4 * np.exp(1j * t))), -half, half)[0]
    assert mass / (2 * np.pi * special.i0(strength) * special.i0(4)) == approx(0.95, rel=1e-9)


def test_a_predictive_interval_allows_for_an_unknown_precision():
    x = np.array([1.0, 2.5, 4.0, 2.0, 0.5, 3.1])
    result = update({"x": x}, "normal", value="x", prior="mean=0,sd=1e6", predictive=True)
    student = stats.t(5, x.mean(), x.std(ddof=1) * (7 / 6) ** 0.5)
    assert (result["next_lower"][0], result["next_upper"][0]) == approx(student.interval(0.95), abs=2e-3)


def test_a_prior_of_no_strength_is_the_base_alone():
    columns = {"y": [4, 7], "n": [3, 3]}
    result = update(columns, "poisson", value="y", exposure="n", prior="strength=0", base="exp(-2 * log(x)^2) / x")

    def mass(end):
        return integrate.quad(lambda m: stats.lognorm.pdf(m, 0.5) * stats.poisson.pmf([4, 7], 3 * m).prod(), 0, end)[0]

    assert result["log_marginal"][0] == approx(np.log(mass(30)), rel=1e-9)
    assert result["upper"][0] == approx(optimize.brentq(lambda m: mass(m) / mass(30) - 0.975, 1, 9), rel=1e-8)
    flat = update(columns, "poisson", value="y", exposure="n", prior="strength=0")
    assert flat["upper"][0] == approx(stats.gamma.ppf(0.975, 11, scale=1 / 6), rel=1e-10)
    assert "not proper" in flat.notices and flat.model["log_marginal"] is None
    assert "is not proper" in refusal({"y": [0]}, "poisson", "update", value="y", prior="strength=0")
    Path("flat.json").write_text(json.dumps(flat.model))
    assert update(columns, "poisson", value="y", exposure="n", prior="flat.json")["upper"] == flat["upper"]

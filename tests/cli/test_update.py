"""`conjugo update`, against high-precision values and SciPy."""

import json
from pathlib import Path

import numpy as np
import pytest
from command import ROOT, angle_gap, case_arguments, fit, refusal, theory_cases, update
from pytest import approx
from scipy import integrate, optimize, stats

CASES = theory_cases("update_", "boundary_", "stable_h", "stable_v")


def update_case(inputs, x, tau):
    columns, family, flags = case_arguments(inputs, x, tau)
    return update(columns, family, **flags)


@pytest.mark.parametrize("name", CASES)
def test_mode_strength_and_marginal(name):
    inputs, expected, tolerance = CASES[name]["inputs"], CASES[name]["expected"], CASES[name]["rtol"]
    x = inputs.get("x", inputs.get("y"))
    result = update_case(inputs, x, inputs["tau"])
    mode = np.array([result[column][0] for column in result.groups.columns if column.startswith("estimate")])
    known = expected.get("mu_hat", expected.get("scale_hat"))
    if name == "stable_von_mises_near_antipodal":
        tolerance = 6 * 2e-16 / expected["delta_star"]  # the rounding of the unit vectors, over their tiny sum
    if known is None:
        assert np.all(np.isnan(mode)) and result.model["status"] == "zero_resultant"
    elif inputs["family"] in ("von_mises", "axial_von_mises"):
        assert angle_gap(mode, known, np.pi if "axial" in name else 2 * np.pi) == approx(0, abs=tolerance)
    else:
        assert mode == approx(np.atleast_1d(known), rel=tolerance, abs=tolerance)
    assert result["strength"][0] == approx(expected["delta_star"], rel=tolerance, abs=0)
    if "log_marginal" in expected:
        assert result["log_marginal"][0] == approx(expected["log_marginal"], rel=tolerance)
        assert result.model["log_marginal"] == result["log_marginal"][0]
    if "log_predictive" in expected:
        longer = update_case(inputs, [*x, inputs["x_new"]], [*inputs["tau"], inputs["tau_new"]])
        assert longer["log_marginal"][0] - result["log_marginal"][0] == approx(
            expected["log_predictive"], abs=10 * tolerance
        )


def test_usual_parameters():
    columns = {"g": list("abc"), "y": [1, 0, 0], "n": [1, 1, 0]}
    result = update(columns, "binomial", value="y", trials="n", by="g", prior="a=2,b=6")
    assert result["estimate"] == approx([1 / 3, 2 / 9, 1 / 4], rel=1e-14)
    assert list(result["log_marginal"]) == approx(np.log([1 / 4, 3 / 4, 1]), abs=1e-14)
    result = update({"y": [23], "n": [23]}, "binomial", value="y", trials="n", prior="a=1,b=1")
    assert (result["lower"][0], result["upper"][0]) == approx(stats.beta(24, 1).interval(0.95), rel=1e-12)
    result = update({"y": [-3, 2], "se": [np.inf, 2]}, "normal", value="y", se="se", prior="mean=1,sd=2")
    assert (result["estimate"][0], result["sd"][0]) == approx((1.5, 2**0.5), rel=1e-14)
    result = update({"y": [2, 5]}, "gamma", value="y", precision=1, prior="shape=3,rate=1")
    assert result["upper"][0] == approx(stats.invgamma(5, scale=8).isf(0.025), rel=1e-12)
    flags = dict(value="x", units="degrees", precision=3, prior="mu=110,kappa=2")
    result = update({"x": [20, 200, 65, 245]}, "von-mises", **flags)
    assert (result["estimate"][0], result["strength"][0]) == approx((110, 2), rel=1e-13)


def nef(family):
    """The variance function, natural parameter, cumulant function and range."""
    return {
        "poisson": (lambda m: m, np.log, lambda m: m, (0, np.inf)),
        "binomial": (lambda m: m * (1 - m), lambda m: np.log(m / (1 - m)), lambda m: -np.log1p(-m), (0, 1)),
        "gamma": (lambda m: m * m, lambda m: -1 / m, np.log, (0, np.inf)),
        "negative-binomial": (lambda m: m * (1 + m), lambda m: np.log(m / (1 + m)), np.log1p, (0, np.inf)),
        "inverse-gaussian": (lambda m: m**3, lambda m: -0.5 / m**2, lambda m: -1 / m, (0, np.inf)),
        "tweedie": (lambda m: m**1.5, lambda m: -2 / m**0.5, lambda m: 2 * m**0.5, (0, np.inf)),
        "ghs": (lambda m: 1 + m * m, np.arctan, lambda m: np.log1p(m * m) / 2, (-np.inf, np.inf)),
    }[family]


BASES = [
    (family, base)
    for family in ("poisson", "binomial", "gamma", "negative-binomial")
    for base in ("mean", "mu", "log-mu", "psi")
]
BASES += [("ghs", "mean"), ("ghs", "mu"), ("inverse-gaussian", "mean"), ("tweedie", "mean")]
BASES += [("tweedie", base) for base in ("mu", "log-mu", "psi", "phi", "log-eta", "canonical", "swapped-canonical")]
BASES += [
    ("negative-binomial", "phi"),
    ("negative-binomial", "log-eta"),
    ("poisson", "swapped"),
    ("ghs", "exp(-abs(x - 1))"),
]


@pytest.mark.parametrize("strength", [2.5, 40, 3000])
@pytest.mark.parametrize("family, base", BASES)
def test_intervals_against_quadrature(family, base, strength):
    variance, eta, psi, (low, high) = nef(family)
    base_density = {
        "mean": lambda m: 1 / variance(m),
        "mu": lambda m: 1,
        "log-mu": lambda m: 1 / m,
        "psi": lambda m: m / variance(m),
        "swapped": lambda m: m / variance(m),
        "phi": lambda m: abs(eta(m)),
        "log-eta": lambda m: 1 / abs(eta(m) * variance(m)),
        "canonical": lambda m: m**-0.75,
        "swapped-canonical": lambda m: m**-1.25,
        "exp(-abs(x - 1))": lambda m: np.exp(-abs(m - 1)),
    }[base]
    value = 3 if family in ("poisson", "binomial", "negative-binomial") else 0.75
    result = update({"y": [value]}, family, value="y", precision=4, base=base, prior=f"centre=0.4,strength={strength}")
    total = strength + 4
    mode = (0.4 * strength + 3) / total

    def mass(start, end, power=0):
        def density(m):
            return m**power * np.exp(total * (mode * (eta(m) - eta(mode)) - psi(m) + psi(mode))) * base_density(m)

        return integrate.quad(density, start, end, epsabs=0, epsrel=1e-11)[0]

    def moment(power):
        cuts = [low, lower, upper, min(2 * upper - lower, high), high]
        return sum(mass(start, end, power) for start, end in zip(cuts, cuts[1:], strict=False))

    lower, upper = result["lower"][0], result["upper"][0]
    assert (result["estimate"][0], result["strength"][0]) == approx((mode, total), rel=1e-14)
    assert (mass(low, lower) / moment(0), mass(lower, upper) / moment(0)) == approx((0.025, 0.95), rel=1e-9)
    if family != "inverse-gaussian":
        assert result["sd"][0] ** 2 == approx(moment(2) / moment(0) - (moment(1) / moment(0)) ** 2, rel=1e-6)


def test_harmonic_is_the_generalised_inverse_gaussian():
    result = update({"y": [1.2, 3.5]}, "harmonic", value="y", precision=2, prior="scale=2,kappa=0.5")
    law = stats.geninvgauss(0, result["strength"][0], scale=result["estimate"][0])
    assert law.cdf([result["lower"][0], result["upper"][0]]) == approx([0.025, 0.975], rel=1e-7)
    assert result["sd"][0] == approx(law.std(), rel=1e-10)


@pytest.mark.parametrize("strength", [1e-5, 0.3, 30, 1e5, 1e10])
@pytest.mark.parametrize("dimension", [1, 2, 5, 767])
@pytest.mark.parametrize("family", ["von-mises-fisher", "hyperboloid"])
def test_the_cap_holds_the_level(family, dimension, strength):
    sphere = family == "von-mises-fisher"
    point = np.eye(dimension + sphere)[0]
    columns = {f"x{j}": [x] for j, x in enumerate(point)}
    prior = f"centre={':'.join(map(str, point))},strength={strength / 2}"
    radius = update(columns, family, value=",".join(columns), precision=strength / 2, prior=prior, level=0.9)["radius"][
        0
    ]
    sine = np.sin if sphere else np.sinh

    def density(t):
        return np.exp(
            (dimension - 1) * np.log(sine(t) / sine(radius)) - 2 * strength * (sine(t / 2) ** 2 - sine(radius / 2) ** 2)
        )

    cuts = np.minimum(radius * np.array([0, 0.8, 0.97, 1, 1.03, 1.3, 7]), np.pi if sphere else radius + 7)
    parts = [integrate.quad(density, a, b, epsabs=0, epsrel=1e-10)[0] for a, b in zip(cuts, cuts[1:], strict=False)]
    assert sum(parts[:3]) / sum(parts) == approx(0.9, rel=1e-8)


def test_a_model_file_gives_back_its_fit():
    columns = {"g": list("aabbccdd"), "x": [350, 10, 40, 55, 300, 320, 100, 80]}
    flags = dict(value="x", by="g", units="degrees")
    fitted = fit(columns, "von-mises", method="ml", **flags)
    Path("model.json").rename("prior.json")
    result = update(columns, "von-mises", prior="prior.json", **flags)
    assert result["upper"] == approx(fitted["upper"], rel=1e-12)
    assert result["log_marginal"].sum() == approx(fitted.model["log_marginal"], rel=1e-12)
    assert "family 'von-mises', not 'axial'" in refusal(columns, "axial", verb="update", prior="prior.json", **flags)


def test_a_format_1_model_opens():
    prior = ROOT / "tests/data/model-format-1.json"
    (component,) = json.loads(prior.read_text())["components"]
    result = update({"y": [3], "n": [50]}, "binomial", value="y", trials="n", prior=prior)
    assert result["estimate"][0] == approx(
        (component["centre"] * component["strength"] + 3) / (component["strength"] + 50)
    )
    Path("newer.json").write_text(prior.read_text().replace('"format": 1', '"format": 2'))
    assert "format 2" in refusal({"y": [1]}, "binomial", verb="update", value="y", prior="newer.json")


def test_an_unknown_precision_is_integrated_out():
    x = np.array([1.0, 2.5, 4.0, 2.0, 0.5])
    result = update({"x": x}, "normal", value="x", prior="mean=0,sd=2")

    def mass(end):
        return integrate.quad(lambda m: stats.norm.pdf(m, 0, 2) * np.sum((x - m) ** 2) ** -2.5, -30, end, points=[2])[0]

    assert result["upper"][0] == approx(optimize.brentq(lambda m: mass(m) / mass(30) - 0.975, 2.1, 9), abs=1e-3)


@pytest.mark.parametrize("mean, sd", [(1e5, 1e3), (1e17, 3e8)])
def test_rows_far_from_the_prior_are_put_down_to_a_low_precision(mean, sd):
    """The likelihood of the mean falls only as a power, so the posterior stays by the prior."""
    x = np.array([1.0, 2.5, 4.0, 2.0, 0.5])
    result = update({"x": x}, "normal", value="x", prior=f"mean={mean},sd={sd}")
    z = np.linspace(-10, 10, 2001)
    weights = stats.norm.pdf(z) * np.sum((1 + (sd * z - x[:, None]) / mean) ** 2, axis=0) ** -2.5
    assert (result["estimate"][0] - mean) / sd == approx(np.average(z, weights=weights), abs=1e-3)


def test_a_weight_is_a_power_prior():
    result = update({"y": [4, 9], "w": [0.5, 1]}, "poisson", value="y", weight="w", prior="shape=2,rate=1")
    likelihood = integrate.quad(
        lambda m: stats.gamma.pdf(m, 2) * stats.poisson.pmf(4, m) ** 0.5 * stats.poisson.pmf(9, m), 0, 80
    )
    assert (result["estimate"][0], result["log_marginal"][0]) == approx((13 / 2.5, np.log(likelihood[0])), rel=1e-9)


@pytest.mark.parametrize(
    "flags, words",
    [
        (dict(prior="a=2"), "centre=M,strength=D or a=X,b=Y"),
        (dict(prior="a=2,strength=3"), "must be"),
        (dict(prior="missing.json"), "or a model file"),
        (dict(prior="center=0.5,strength=3"), "Did you mean 'centre'?"),
        (dict(prior="centre=1.5,strength=3"), "range"),
        (dict(prior="centre=0.5,strength=-3"), "not proper"),
        (dict(prior="centre=0.5:0.5,strength=3"), "1 coordinate"),
        (dict(prior="a=1,b=1", base="canonical"), "has no base 'canonical': its normaliser"),
        (dict(prior="a=1,b=1", base="phi"), "eta changes sign, so phi is not monotone"),
        (dict(prior="a=1,b=1", base="canonicle"), "Did you mean 'canonical'?"),
        (dict(prior="a=1,b=1", base="x^2"), "Give centre=M,strength=D"),
        (dict(prior="centre=0.5,strength=3", base="x - 0.2"), "is negative at x ="),
        (dict(prior="centre=0.5,strength=3", interval="hdi"), "highest-density"),
        (dict(prior="centre=0.5,strength=3", next_precision=-1), "above 0"),
        (dict(prior="table.csv"), "model file cannot be read"),
    ],
)
def test_refusals(flags, words):
    assert words in refusal({"y": [1, 0]}, "binomial", verb="update", value="y", **flags)

"""Inputs on which other programs stop early, lose their digits or fail, and those that leave something undefined."""

import json

import numpy as np
import pytest
from command import ROOT, angle_gap, fit, refusal
from pytest import approx
from scipy import optimize, special, stats

CASES = json.loads((ROOT / "tests/data/hard_cases.json").read_text())


def close_to(case, key):
    return approx(float(case["expected"][key]), **case["tolerance"])


@pytest.mark.parametrize(
    "name", ["normal_no_heterogeneity", "normal_missing_cells", "reml_oscillates", "ml_two_peaks", "reml_small_units"]
)
def test_normal(name):
    case = CASES[name]
    result = fit(
        case["input"], "normal", value="y", variance="variance", method="reml" if "REML" in case["task"] else "ml"
    )
    assert 1 / result.strength == close_to(case, "tau2")
    assert result.centre == close_to(case, "mu")
    assert result.model["log_marginal"] == close_to(case, "log_marginal")
    assert result.model["rows"] == case["expected"].get("rows_used", len(case["input"]["y"]))


@pytest.mark.parametrize("name", ["poisson_no_overdispersion", "poisson_one_dominating_group"])
def test_poisson_at_complete_pooling(name):
    case = CASES[name]
    result = fit(case["input"], "poisson", value="counts", exposure="exposure", method="ml")
    assert (result.model["status"], result.model["components"][0]["strength"]) == ("complete_pooling", "inf")
    assert result.centre == close_to(case, "prior_mean")
    assert result.model["log_marginal"] == close_to(case, "log_marginal")
    assert result["estimate"] == close_to(case, "prior_mean")


@pytest.mark.parametrize("end", [0, 1])
def test_binomial_all_at_one_end(end):
    trials = CASES["binomial_all_zero"]["input"]["trials"]
    result = fit({"y": np.multiply(trials, end), "n": trials}, "binomial", value="y", trials="n", method="ml")
    assert result.model["status"] == "boundary"
    assert result.model["components"] == [{"weight": 1, "centre": end, "strength": None}]
    assert result.model["log_marginal"] == 0
    assert np.all(result["estimate"] == end)
    assert np.all(result["upper"] - result["lower"] > 0.01)


@pytest.mark.parametrize(
    "name, family, key, flags",
    [
        ("vm_fit_tight_cluster", "von-mises", "kappa", dict(units="radians")),
        ("degrees_without_a_unit", "von-mises", "kappa", dict(units="degrees")),
        ("hyperbola_far_from_origin", "hyperbola", "kappa", {}),
        ("gamma_fit_nearly_constant", "gamma", "shape", {}),
    ],
)
def test_precision_of_one_sample(name, family, key, flags):
    (values,) = CASES[name]["input"].values()
    result = fit({"g": ["a"] * len(values), "x": values}, family, value="x", by="g", method="ml", **flags)
    assert result.model["precision"] == close_to(CASES[name], key)


@pytest.mark.parametrize("name, key", [("wrap_0_360", "mean_deg"), ("compass_bearings", "mean_bearing_deg")])
def test_mean_direction(name, key):
    (values,) = CASES[name]["input"].values()
    result = fit({"g": ["a"] * len(values), "x": values}, "von-mises", value="x", by="g", units="degrees")
    assert result["raw"][0] == close_to(CASES[name], key)
    assert angle_gap(result["upper"], result["estimate"], 360) > 0 > angle_gap(result["lower"], result["estimate"], 360)


def test_one_group_is_not_shrunk():
    result = fit({"y": [3.0], "se": [2.0]}, "normal", value="y", se="se")
    assert (result["lower"][0], result["upper"][0]) == approx(stats.norm(3, 2).interval(0.95), abs=1e-6)


def test_one_group_with_replicates_gets_students_interval():
    x = [1.0, 2.5, 4.0, 2.0, 0.5, 3.0]
    result = fit({"g": [1] * 6, "x": x}, "normal", value="x", by="g")
    assert (result["lower"][0], result["upper"][0]) == approx(
        stats.t(5, np.mean(x), stats.sem(x)).interval(0.95), abs=2e-3
    )


def test_identical_groups_get_intervals_of_positive_width():
    result = fit({"y": [1.0, 1.0], "se": [1.0, 1.0]}, "normal", value="y", se="se")
    assert result["estimate"] == approx(1)
    assert np.all((0.5**0.5 < result["sd"]) & (result["sd"] < 1))


def test_a_group_with_no_data_gets_the_prior():
    result = fit({"y": [3, 20, 0, 9, 0], "e": [5, 7, 4, 6, 0]}, "poisson", value="y", exposure="e", method="ml")
    prior = stats.gamma(result.centre * result.strength, scale=1 / result.strength)
    assert result.groups["raw"][4] is None
    assert [result[name][4] for name in ("estimate", "sd", "lower", "upper", "shrinkage")] == approx(
        [prior.mean(), prior.std(), *prior.interval(0.95), 1]
    )


def test_an_infinite_standard_error_carries_no_data():
    columns = {"y": [5, -3, 2, 9], "se": [1, np.inf, 2, 1]}
    without = fit({name: np.delete(cells, 1) for name, cells in columns.items()}, "normal", value="y", se="se")
    result = fit(columns, "normal", value="y", se="se")
    assert np.delete(result["upper"], 1) == approx(without["upper"], rel=1e-12)
    assert result.model["log_marginal"] == approx(without.model["log_marginal"], rel=1e-12)
    assert "row 2, column 'se', value '0'" in refusal({"y": [5, -3], "se": [1, 0]}, "normal", value="y", se="se")


def test_single_trials_leave_the_strength_at_its_hyperprior():
    result = fit({"y": [1, 0, 0, 1, 0, 0, 0, 1]}, "binomial", value="y")
    assert result.model["status"] == "not_identified"
    assert "--by" in result.notices
    reference = 1 / (3.5 / 9 * 5.5 / 9)
    uniform = [node["strength"] / (node["strength"] + reference / 8) for node in result.model["nodes"]]
    assert np.average(uniform, weights=[node["weight"] for node in result.model["nodes"]]) == approx(0.5, abs=1e-3)


def test_all_or_nothing_groups_are_not_pooled():
    result = fit({"y": [0, 9, 0, 7], "n": [8, 9, 5, 7]}, "binomial", value="y", trials="n", method="ml")
    assert (result.model["status"], result.strength) == ("no_pooling", 0)
    assert result.model["log_marginal"] == approx(4 * np.log(0.5), abs=1e-10)
    assert list(result["estimate"]) == [0, 1, 0, 1]


@pytest.mark.parametrize("method", ["bayes", "ml"])
def test_directions_that_cancel(method):
    columns = {"g": list("aabb"), "x": [20, 200, 65, 245]}
    result = fit(columns, "von-mises", value="x", by="g", units="degrees", method=method)
    assert result.model["status"] == "zero_resultant"
    assert result.groups["raw"].is_null().all() and result.groups["estimate"].is_null().all()
    assert (list(result["lower"]), list(result["upper"])) == ([0, 0], [360, 360])


@pytest.mark.parametrize("family", ["normal", "gamma", "von-mises", "hyperbola"])
def test_precision_needs_replicates_that_differ(family):
    flags = dict(value="x", by="g") | (dict(units="degrees") if family == "von-mises" else {})
    assert "no group has more than one row" in refusal({"g": [1, 2, 3], "x": [1, 2, 3]}, family, **flags)
    assert "do not vary" in refusal({"g": [1, 1, 1, 2, 2], "x": [2.2, 2.2, 2.2, 0.1, 0.1]}, family, **flags)


@pytest.mark.parametrize("family", ["normal", "hyperbola"])
def test_a_large_offset_changes_nothing(family):
    columns = {"g": list("aaabbbcc"), "x": np.array([0.125, -0.25, 0.5, 1, 1.375, 0.875, -1, -0.5])}
    near = fit(columns, family, value="x", by="g")
    far = fit(columns | {"x": columns["x"] + 1e9}, family, value="x", by="g")
    assert far["lower"] - 1e9 == approx(near["lower"], abs=1e-4)


@pytest.mark.parametrize("method", ["bayes", "ml", "reml", "adm"])
@pytest.mark.parametrize("unit", [1e-30, 1e30])
def test_units_change_nothing(method, unit):
    y, se = np.array([0.8, -0.4, 1.9, 1.1, 3.0]), np.array([0.3, 0.4, 0.5, 0.2, 0.9])
    plain = fit({"y": y, "se": se}, "normal", value="y", se="se", method=method)
    scaled = fit({"y": y * unit, "se": se * unit}, "normal", value="y", se="se", method=method)
    assert scaled["upper"] / unit == approx(plain["upper"], rel=1e-6)


def test_groups_that_differ_vastly_keep_their_own_values():
    result = fit({"y": [1.0, 5.0, -2.0, 7.0], "se": [1e-12] * 4}, "normal", value="y", se="se")
    assert result["estimate"] == approx([1, 5, -2, 7], abs=1e-14)
    assert result["sd"] == approx(1e-12, rel=1e-6, abs=0)


@pytest.mark.parametrize("seed", range(12))
def test_ml_is_never_beaten_by_a_dense_search(seed):
    random = np.random.default_rng(seed)
    exposure = 10 ** random.uniform(-1, 4, 6)
    counts = random.poisson(exposure * np.where(exposure > 100, 1, random.gamma(0.7, 1 / 0.7, 6)))

    def profile(log_shape):
        def loss(log_mean):
            shape = np.exp(log_shape)
            return -stats.nbinom.logpmf(counts, shape, special.expit(log_shape - log_mean - np.log(exposure))).sum()

        return -optimize.minimize_scalar(loss, bounds=(-6, 6), options={"xatol": 1e-9}).fun

    best = max(map(profile, np.arange(-4, 14, 0.25)))
    result = fit({"y": counts, "e": exposure}, "poisson", value="y", exposure="e", method="ml")
    assert best - 1e-7 < result.model["log_marginal"] < best + 0.05


def test_hyperbola_refuses_what_floating_point_cannot_hold():
    assert "too far apart" in refusal({"x": [0, 2000, 4000]}, "hyperbola", value="x", precision=1)

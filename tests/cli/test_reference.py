"""Public data sets, against their peers' answers located again in 40-digit arithmetic."""

import json

import numpy as np
import polars as pl
import pytest
from command import angle_gap, fit
from pytest import approx
from scipy import special, stats


@pytest.fixture(scope="module")
def expected(shared):
    def lookup(path):
        entry = answers
        for key in path.split("."):
            entry = entry[key]
        return entry

    answers = json.loads((shared / "reference/expected.json").read_text())
    return lookup


def source(shared, path):
    return shared / f"reference/{path.split('.')[0]}.csv"


COUNTS = {
    "baseball_1970.marginal_ml": dict(value="hits", trials="at_bats"),
    "ny_hospitals.binomial": dict(value="deaths", trials="cases"),
    "rat_tumours.marginal_ml": dict(value="tumours", trials="rats"),
    "toxoplasmosis.marginal_ml": dict(value="positive", trials="tested"),
    "lahman_batting.all_rows": dict(value="hits", trials="at_bats"),
    "lahman_batting.year_2018": dict(value="hits", trials="at_bats"),
    "lahman_batting.home_runs_per_at_bat": dict(value="home_runs", exposure="at_bats"),
    "ny_hospitals.poisson": dict(value="deaths", exposure="cases"),
    "pumps.marginal_ml": dict(value="failures", exposure="khours"),
    "scottish_lip_cancer.no_covariate": dict(value="cases", exposure="expected"),
    "springs.marginal_ml": dict(value="failures", exposure="time"),
}


@pytest.mark.parametrize("path", COUNTS)
def test_counts(shared, expected, path):
    table = pl.read_csv(source(shared, path))
    if path.endswith("2018"):
        table = table.filter(year=2018)
    if path.startswith("springs"):
        table = table.group_by("stress").agg(failures=pl.sum("failed"), time=pl.sum("kcycles")).sort("stress")
    binomial = "trials" in COUNTS[path]
    result = fit(table.to_dict(), "binomial" if binomial else "poisson", method="ml", **COUNTS[path])
    refined = expected(path)["refined"]
    assert result.model["log_marginal"] == approx(refined["log_marginal"], abs=1e-8)
    assert result.centre == approx((special.expit if binomial else np.exp)(refined["beta"][0]), rel=1e-9)
    assert result.strength == approx(refined["size"] if binomial else refined["prior"]["rate"], rel=1e-8)
    for ours, theirs in dict(estimate="post_mean", sd="post_sd", lower="low95", upper="upp95").items():
        if "plug_in_per_group" in refined:
            assert result[ours] == approx(refined["plug_in_per_group"][theirs], rel=1e-8)
    assert "plug-in" in result.notices


@pytest.mark.parametrize("method", ["ml", "reml"])
@pytest.mark.parametrize("path", ["eight_schools.marginal_ml", "ny_hospitals.normal", "bcg.no_covariate"])
def test_normal(shared, expected, path, method):
    flags = dict(variance="v") if path.startswith("bcg") else dict(se="se")
    result = fit(source(shared, path), "normal", value="y", method=method, **flags)
    refined = expected(path)["refined"][method.upper()]
    assert result.model["log_marginal"] == approx(refined["log_marginal"], abs=1e-10)
    assert result.centre == approx(refined["beta"][0], rel=1e-8)
    assert 1 / result.strength == approx(refined["tau2"], rel=1e-8)
    assert result.model["status"] == ("ok" if refined["tau2"] else "complete_pooling")
    assert result["estimate"] == approx(expected(path)["peers"]["metafor"][method.upper()]["blup"], abs=1e-8)


def test_gamma(shared, expected):
    result = fit(source(shared, "poisons"), "gamma", value="time", by="group", method="ml")
    known = expected("poisons.marginal_ml")
    assert result.model["log_marginal"] == approx(known["log_marginal"], abs=1e-10)
    assert result.model["precision"] == approx(known["nu"], rel=1e-8)
    assert result.strength == approx(known["a"], rel=1e-8)
    assert result.centre == approx(known["nu"] * known["b"] / known["a"], rel=1e-8)
    rates = dict(zip(expected("poisons.groups"), known["plug_in_posterior_mean_rate"], strict=True))
    assert known["nu"] / result["estimate"] == approx([rates[group] for group in result["group"]], rel=1e-8)


@pytest.mark.parametrize(
    "name, flags",
    [
        ("wind", dict(value="direction_rad", by="day", units="radians")),
        ("pigeons", dict(value="bearing_deg", by="treatment", units="degrees")),
    ],
)
def test_directions(shared, expected, name, flags):
    result = fit(source(shared, name), "von-mises", method="ml", **flags)
    known = expected(name)["hierarchy"]
    to_radians = np.pi / 180 if flags["units"] == "degrees" else 1
    assert result.model["log_marginal"] == approx(known["log_marginal"], abs=1e-10)
    assert result.model["precision"] == approx(known["kappa"], rel=1e-8)
    assert result.strength == approx(float(known["kappa0"]), rel=1e-8)
    assert result.centre * to_radians == approx(known["prior_mean"]["mean_rad"], abs=1e-9)
    means = [group["mean_rad"] for group in known.get("plug_in_per_group", [known["prior_mean"]])]
    assert angle_gap(result["estimate"] * to_radians, means) == approx(0, abs=1e-8)


def test_hyperbola_as_one_group(shared, expected):
    times = pl.read_csv(source(shared, "poisons"))["time"]
    result = fit({"g": [1] * len(times), "u": times.log()}, "hyperbola", value="u", by="g", method="ml")
    refined = expected("poisons.hyperbola_of_log_time_pooled.refined")
    assert result.model["log_marginal"] == approx(refined["log_lik"], abs=1e-10)
    assert (result.model["precision"], result.centre) == approx((refined["kappa"], refined["chi"]), rel=1e-8)


@pytest.mark.parametrize(
    "path, family, flags",
    [
        ("eight_schools.rgbp", "normal", dict(value="y", se="se")),
        ("ny_hospitals.rgbp.gaussian", "normal", dict(value="y", se="se")),
        ("baseball_1970.rgbp.intercept", "binomial", dict(value="hits", trials="at_bats")),
        ("ny_hospitals.rgbp.binomial", "binomial", dict(value="deaths", trials="cases")),
        ("rat_tumours.rgbp", "binomial", dict(value="tumours", trials="rats")),
        ("toxoplasmosis.rgbp", "binomial", dict(value="positive", trials="tested")),
    ],
)
def test_adm_beside_rgbp(shared, expected, path, family, flags):
    """docs/method.md explains the differences. Redoing Rgbp's shortcut here must give its sd."""
    result = fit(source(shared, path), family, method="adm", **flags)
    rgbp = expected(path)
    theirs = {name: np.array(values) for name, values in rgbp["per_group"].items()}
    information = result.model["adm_information"]
    assert -np.log(result.strength) == approx(rgbp["log_hyper_mode"], abs=1e-5)
    assert 1 / information == approx(np.ravel(rgbp["log_hyper_var"])[0], rel=1e-5)
    assert result["shrinkage"] == approx(theirs["shrinkage"], abs=1e-5)
    assert (result["estimate"] - theirs["post_mean"]) / theirs["post_sd"] == approx(0, abs=2e-5)

    b, size = result["shrinkage"], result["size"]
    if family == "normal":
        variance_of_b = (b * (1 - b)) ** 2 / (information + b * (1 - b))
        variance = result["sd"] ** 2 - variance_of_b / np.sum(size * b)
    else:
        nodes = pl.DataFrame(result.model["nodes"]).group_by("centre").agg(pl.sum("weight"))
        draws = stats.beta(information / (1 - b), information / b).ppf((np.arange(2000)[:, None] + 0.5) / 2000)
        p = (1 - draws) * result["raw"] + draws * nodes["centre"].to_numpy()[:, None, None]
        inverse = (1 - draws) / size  # 1 / (strength + trials), where the exact variance has 1 more
        variance = result["sd"] ** 2 + nodes["weight"].to_numpy() @ (p * (1 - p) * inverse**2 / (1 + inverse)).mean(
            axis=1
        )
    assert np.sqrt(variance) == approx(theirs["post_sd"], rel=2e-4)
    for ours, name in dict(lower="low95", upper="upp95").items():
        assert (result[ours] - theirs[name]) / theirs["post_sd"] == approx(0, abs=0.12 if family == "normal" else 0.08)

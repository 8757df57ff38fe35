"""Covariates, against closed forms, SciPy's optimiser and public data sets."""

import json

import numpy as np
import polars as pl
import pytest
from command import angle_gap, fit, refusal, saved, update
from pytest import approx
from scipy import optimize, special, stats


def coefficients(result, key="estimate"):
    return np.array([one[key] for one in result.model["coefficients"]])


def trials(groups=12, seed=1):
    random = np.random.default_rng(seed)
    dose, se = random.uniform(10, 90, groups), random.uniform(0.3, 1.2, groups)
    arm = np.resize(["b", "a", "c"], groups)
    y = random.normal(2 + 0.03 * dose + (arm == "c"), np.hypot(0.7, se))
    return dict(y=y, se=se, dose=dose, arm=arm), np.column_stack([np.ones(groups), dose, arm == "b", arm == "c"])


@pytest.mark.parametrize("groups", [12, 150])
def test_the_default_is_the_exact_meta_regression(groups):
    table, design = trials(groups)
    result = fit(table, "normal", value="y", se="se", covariates="dose,arm", plain=True)
    y, variances = table["y"], table["se"] ** 2
    alphas = np.linspace(-16, 9, 1200)
    log_weights, laws = stats.logistic.logpdf(alphas - np.log(8)), []
    for i, tau2 in enumerate(np.exp(alphas + np.log(variances).mean())):
        w = 1 / (variances + tau2)
        covariance = np.linalg.inv(design.T * w @ design)
        beta = covariance @ design.T @ (w * y)
        gaps, shrinkage = y - design @ beta, variances * w
        log_weights[i] += (np.log(w).sum() + np.linalg.slogdet(covariance)[1] - w @ gaps**2) / 2
        own = shrinkage * tau2 + shrinkage**2 * np.sum(design @ covariance * design, axis=1)
        laws.append([np.r_[beta, y - shrinkage * gaps], np.sqrt(np.r_[np.diag(covariance), own])])
    weights = special.softmax(log_weights)
    means, sds = np.moveaxis(np.array(laws), 1, 0)
    both = {key: np.r_[coefficients(result, key), result[key]] for key in ("estimate", "sd", "lower", "upper")}
    assert np.abs((both["estimate"] - weights @ means) / both["sd"]).max() < 0.01
    assert weights @ stats.norm.cdf(both["lower"], means, sds) == approx(0.025, abs=0.001)
    assert weights @ stats.norm.sf(both["upper"], means, sds) == approx(0.025, abs=0.001)
    assert [one.get("level") for one in result.model["coefficients"]] == [None, None, "b", "c"]


def beta_binomial(random, eta, size):
    y = random.binomial(size, random.beta(30 * special.expit(eta), 30 * special.expit(-eta)))
    return y, lambda u, d: stats.betabinom.logpmf(y, size, d * special.expit(u), d * special.expit(-u))


def gamma_poisson(random, eta, size):
    y = random.poisson(size * np.exp(eta) * random.gamma(4, 1 / 4, len(eta)))
    return y, lambda u, d: stats.nbinom.logpmf(y, d, d / (d + size * np.exp(u)))


def gamma_gamma(random, eta, size):
    y = random.gamma(size, np.exp(eta) / random.gamma(6, 1 / 6, len(eta)) / size)
    return y, lambda u, d: stats.betaprime.logpdf(y, size, d, scale=d * np.exp(u) / size)


@pytest.mark.parametrize(
    "family, draw", [("binomial", beta_binomial), ("poisson", gamma_poisson), ("gamma", gamma_gamma)]
)
def test_maximum_likelihood_matches_an_optimiser(family, draw):
    random = np.random.default_rng(2)
    x, size, level = random.normal(5, 2, 300), random.integers(3, 30, 300), random.choice([2, 10], 300)
    y, log_density = draw(random, -1 + 0.2 * x - 0.5 * (level == 10), size)
    table = dict(y=y, size=size, x=x, level=level)
    result = fit(table, family, value="y", precision="size", covariates="x", factors="level", method="ml")
    design = np.column_stack([np.ones(300), x, level == 10])
    best = optimize.minimize(lambda p: -log_density(design @ p[:3], np.exp(p[3])).sum(), [0, 0, 0, 2], jac="3-point")
    assert coefficients(result) == approx(best.x[:3], abs=1e-4)
    assert result.model["log_marginal"] == approx(-best.fun, abs=1e-6)
    again = update(
        table | {"g": np.arange(300)},
        family,
        value="y",
        precision="size",
        by="g",
        covariates="x",
        factors="level",
        prior=saved(result),
    )
    assert again["upper"] == approx(result["upper"], rel=1e-9)
    assert again["log_marginal"] == approx(log_density(design @ best.x[:3], np.exp(best.x[3])), abs=1e-3)


@pytest.mark.parametrize(
    "family", ["negative-binomial", "inverse-gaussian", "tweedie", "ghs", "hyperbola", "harmonic", "variance"]
)
def test_every_other_family_finds_a_level_that_doubles_the_values(family):
    random = np.random.default_rng(3)
    level = np.resize([0, 1], 400)
    y = random.gamma(100, (2.0 + 2 * level) / 100)
    y = np.round(60 * y) if family == "negative-binomial" else y
    result = fit(dict(y=y, level=level), family, value="y", precision=60, factors="level", plain=True)
    link = {"ghs": np.arcsinh, "hyperbola": np.positive}.get(family, np.log)
    assert coefficients(result)[1] == approx(np.diff(link([y[::2].mean(), y[1::2].mean()]))[0], abs=0.02)
    assert np.all((result["lower"] < result["estimate"]) & (result["estimate"] < result["upper"]))


def test_a_circle_takes_a_steep_slope_and_a_level_on_the_far_side():
    random = np.random.default_rng(4)
    x, noise = random.normal(20, 5, 200), random.vonmises(0, 30, 200)
    flags = dict(value="angle", precision=60, units="degrees", plain=True)
    angles = np.degrees(6 + 2 * np.arctan(-0.5 * (x - x.mean())) + noise)
    result = fit(dict(angle=angles, x=x), "von-mises", covariates="x", **flags)
    assert coefficients(result) == approx([np.degrees(6), -0.5], rel=0.05)
    side = np.resize(["in", "out"], 200)
    result = fit(
        dict(angle=np.degrees(noise) + 40 + 175 * (side == "out"), side=side), "von-mises", covariates="side", **flags
    )
    assert angle_gap(coefficients(result), [40, 175], 360) == approx([0, 0], abs=4)


def test_a_sphere_finds_its_slope_and_covers():
    random = np.random.default_rng(5)
    x = random.normal(size=600)
    x -= x.mean()
    centres = np.array([0, 0.6, 0.8]) + np.outer(x, [0.7, 0, 0])
    truths = np.array([stats.vonmises_fisher(c / np.linalg.norm(c), 40).rvs(random_state=random)[0] for c in centres])
    rows = np.array([stats.vonmises_fisher(truth, 40).rvs(random_state=random)[0] for truth in truths])
    table = dict(zip("abc", rows.T, strict=True)) | {"x": x, "g": np.arange(600)}
    flags = dict(value="a,b,c", precision=40, covariates="x", by="g")
    result = fit(table, "von-mises-fisher", **flags)
    assert coefficients(result) == approx(np.array([[0, 0.6, 0.8], [0.7, 0, 0]]), abs=0.05)
    assert result.strength == approx(40, rel=0.25)
    estimates = np.column_stack([result[f"estimate_{name}"] for name in "abc"])
    assert np.mean(np.arccos(np.sum(estimates * truths, axis=1)) <= result["radius"]) == approx(0.95, abs=0.025)
    again = update(table, "von-mises-fisher", prior=saved(result), **flags)
    assert again["estimate_a"] == approx(result["estimate_a"], abs=0.01)


@pytest.mark.parametrize(
    "columns, words",
    [
        (dict(a=[1, 2, 3, 4, 5, 7], b=[2, 4, 6, 8, 10, 14]), '"b" is collinear'),
        (dict(a=list("xxyyzz"), b=list("pppprr")), '"b" is collinear'),
        (dict(a=[1, 2, 3, 4, 5, 7], b=[3] * 6), '"b" is the same for every group'),
        (dict(a=[1, 2, None, 4, 5, 7], b=list("pqpqpq")), '"a" is empty or NA for 1 group'),
    ],
)
def test_a_useless_covariate_is_named(columns, words):
    message = refusal(dict(y=[1, 4, 2, 8, 5, 7]) | columns, "poisson", value="y", covariates="a,b")
    assert words in message.replace("'", '"')


def test_a_covariate_that_varies_within_a_group_is_named():
    message = refusal(dict(y=[1, 2, 3], g=[1, 1, 2], age=[30, 31, 40]), "poisson", value="y", by="g", covariates="age")
    assert "age" in message and "whole group" in message


def test_separation_is_bounded_by_default_and_refused_by_maximum_likelihood():
    table = dict(y=[0, 0, 0, 0, 3, 9, 5, 1], n=[20] * 8, ward=list("bbbbaaaa"))
    flags = dict(value="y", trials="n", covariates="ward")
    result = fit(table, "binomial", **flags)
    assert "ward" in result.notices and "separates" in result.notices
    assert np.all(result["upper"][:4] < stats.beta.isf(0.025, 1, 20)) and np.all(result["upper"][:4] > 0.005)
    assert "ward" in refusal(table, "binomial", method="ml", **flags)


def test_a_model_needs_its_covariates_and_their_levels():
    table, _ = trials()
    flags = dict(value="y", se="se", by="dose")
    prior = saved(fit(table, "normal", covariates="arm", **flags))
    assert "arm" in refusal(table, "normal", "update", prior=prior, **flags)
    message = refusal(table | {"arm": ["d"] * 12}, "normal", "update", prior=prior, covariates="arm", **flags)
    assert "arm" in message and "not seen" in message


@pytest.mark.parametrize(
    "path, family, flags",
    [
        ("bcg.with_latitude.refined.ML", "normal", dict(value="y", variance="v", covariates="ablat")),
        ("bcg.with_latitude.refined.REML", "normal", dict(value="y", variance="v", covariates="ablat")),
        ("milk.marginal_ml.refined.ML", "normal", dict(value="y", se="se", factors="major_area")),
        ("milk.marginal_ml.refined.REML", "normal", dict(value="y", se="se", factors="major_area")),
        ("scottish_lip_cancer.with_aff.refined", "poisson", dict(value="cases", exposure="expected", covariates="aff")),
        (
            "lahman_batting.all_rows_log_at_bats.refined",
            "binomial",
            dict(value="hits", trials="at_bats", covariates="x"),
        ),
    ],
)
def test_public_data(shared, path, family, flags):
    expected = json.loads((shared / "reference/expected.json").read_text())
    for key in path.split("."):
        expected = expected[key]
    table = pl.read_csv(shared / f"reference/{path.split('.')[0]}.csv")
    table = table.with_columns(x=pl.col("at_bats").log()) if family == "binomial" else table
    result = fit(table.to_dict(), family, method="reml" if path.endswith("REML") else "ml", **flags)
    assert coefficients(result) == approx(expected["beta"], rel=1e-6)
    assert result.model["log_marginal"] == approx(expected["log_marginal"], rel=1e-9, abs=1e-7)
    own = {"tau2": 1 / result.strength, "shape": result.strength * result.centre, "size": result.strength}
    (name,) = own.keys() & expected.keys()
    assert own[name] == approx(expected[name], rel=1e-5)


@pytest.mark.parametrize("method", ["ml", "adm"])
def test_groups_on_the_line_itself(method):
    x = np.arange(8)
    table = dict(y=100 * 2**x, x=x)
    flags = dict(value="y", by="x", covariates="x")
    result = fit(table, "poisson", method=method, **flags)
    assert coefficients(result) == approx(np.log([100, 2]), abs=1e-3)
    assert np.all(np.abs(result["estimate"] - table["y"]) <= 0.05 * result["sd"] + 1e-6 * table["y"])
    assert update(table, "poisson", prior=saved(result), **flags)["estimate"] == approx(table["y"], rel=1e-3)


@pytest.mark.parametrize("family", ["poisson", "binomial"])
def test_the_names_of_the_levels_do_not_matter(family):
    table = dict(y=[3, 0, 11, 7, 2, 9, 4, 1], n=[25, 15, 30, 22, 40, 35, 20, 12])
    first, second = (
        fit(
            table | {"area": np.array(names)[[0, 1, 0, 2, 1, 2, 0, 1]]},
            family,
            value="y",
            precision="n",
            covariates="area",
        )
        for names in (["a", "b", "c"], ["north", "North", "west"])
    )
    for column in ("estimate", "lower", "upper"):
        assert np.abs((first[column] - second[column]) / first["sd"]).max() < 0.03
    assert "differ only in case" in second.notices and not first.notices

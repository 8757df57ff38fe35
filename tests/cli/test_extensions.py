"""Mixtures, size trends, dispersion and unequal spreads, and `check`."""

import subprocess

import numpy as np
import polars as pl
import pytest
from command import fit, fit_arguments, refusal, saved, table, update
from pytest import approx
from scipy import optimize, special, stats


def components(result):
    parts = sorted(result.model["components"], key=lambda part: -part["weight"])
    return [np.array([part[key] for part in parts]) for key in ("weight", "centre", "strength")]


def two_kinds(groups, seed=1):
    random = np.random.default_rng(seed)
    odd = random.random(groups) < 0.2
    return dict(y=random.normal(6 * odd, np.hypot(0.5, 0.5 + odd)), se=np.full(groups, 0.5), g=np.arange(groups))


@pytest.mark.parametrize("groups", [400, 30_000])
def test_two_kinds_of_group_give_two_components_and_their_exact_posterior(groups):
    data = two_kinds(groups)
    result = fit(data, "normal", value="y", se="se")
    weights, centres, strengths = components(result)
    assert weights == approx([0.8, 0.2], abs=0.05) and centres == approx([0, 6], abs=0.4)
    joint = weights * stats.norm.pdf(data["y"][:, None], centres, np.sqrt(0.25 + 1 / strengths))
    assert result.model["log_marginal"] == approx(np.log(joint.sum(axis=1)).sum(), abs=0.01)
    assert "mixture of 2" in result.model["choices"][0]

    given = update(data, "normal", value="y", se="se", by="g", prior=saved(result))
    shares, means = joint / joint.sum(axis=1)[:, None], (strengths * centres + 4 * data["y"][:, None]) / (strengths + 4)
    assert given["estimate"] == approx(np.sum(shares * means, axis=1), abs=1e-9)
    below = np.sum(shares * stats.norm.cdf(given["lower"][:, None], means, (strengths + 4) ** -0.5), axis=1)
    assert below == approx(0.025, abs=1e-4)
    assert np.mean(result["upper"] - result["lower"]) >= np.mean(given["upper"] - given["lower"]) - 1e-3
    assert "--plain" in refusal(data, "normal", "risk", value="y", se="se", prior="saved.json")


def test_the_number_of_components_can_be_set():
    def count(groups, **flags):
        return len(fit(two_kinds(groups), "normal", value="y", se="se", **flags).model["components"])

    assert [count(40), count(40, components=2), count(400, plain=True), count(400, components=3)] == [1, 2, 1, 3]


def test_a_few_outliers_among_very_many_groups_keep_their_place():
    y = np.random.default_rng(2).normal(0, np.sqrt(2), 200_000)
    y[[7, 90_000, 150_001]] = [25, -30, 28]
    result = fit(dict(y=y), "normal", value="y", precision=1)
    assert result["estimate"][[7, 90_000, 150_001]] == approx([25, -30, 28], abs=0.5)


@pytest.mark.parametrize(
    "family",
    [
        "poisson",
        "binomial",
        "gamma",
        "negative-binomial",
        "inverse-gaussian",
        "tweedie",
        "ghs",
        "harmonic",
        "hyperbola",
        "von-mises",
        "axial",
    ],
)
def test_every_scalar_family_has_mixtures(family):
    random = np.random.default_rng(3)
    y = np.where(np.arange(300) < 200, 0.15, 0.8) * random.gamma(400, 1 / 400, 300)
    counts = family in ("poisson", "binomial", "negative-binomial")
    units = dict(units="radians") if family in ("von-mises", "axial") else {}
    result = fit(dict(y=np.round(3000 * y) if counts else y), family, value="y", precision=3000, components=2, **units)
    weights, centres, _ = components(result)
    assert weights == approx([2 / 3, 1 / 3], abs=0.01) and centres == approx([0.15, 0.8], rel=0.02)


def test_shares_have_mixtures():
    random = np.random.default_rng(4)
    shares = np.vstack([random.dirichlet([30, 10, 10], 200), random.dirichlet([5, 5, 40], 100)])
    counts = random.multinomial(40, shares)
    result = fit(dict(zip("abc", counts.T, strict=True)), "multinomial", value="a,b,c")
    weights, centres, _ = components(result)
    assert weights == approx([2 / 3, 1 / 3], abs=0.02)
    assert centres == approx(np.array([[0.6, 0.2, 0.2], [0.1, 0.1, 0.8]]), abs=0.03)
    assert np.mean((result["lower_a"] < shares[:, 0]) & (shares[:, 0] < result["upper_a"])) == approx(0.95, abs=0.035)


def test_normal_and_reversed_polarities_are_two_components(shared):
    result = fit(
        shared / "reference/mcmurdo_specimens.csv",
        "von-mises-fisher",
        value="dec_deg,inc_deg",
        by="site",
        units="degrees",
    )
    weights, centres, strengths = components(result)
    assert centres[:2, 1] == approx([-82, 82], abs=4) and weights[:2].sum() > 0.8
    assert np.all(strengths[2:] < strengths[:2].min() / 3)  # the sites in transition


def beta_shapes(model, trials):
    """Each group's prior under each component, from the model file alone."""
    trend = model.get("size_trend", dict(centre=0, strength=0, at=0, lowest=0, highest=0))
    gap = (np.clip(np.log(trials), trend["lowest"], trend["highest"]) - trend["at"])[:, None]
    weights, centres, strengths = (
        np.array([c[key] for c in model["components"]]) for key in ("weight", "centre", "strength")
    )
    means, sizes = (
        special.expit(special.logit(centres) + trend["centre"] * gap),
        strengths * np.exp(trend["strength"] * gap),
    )
    return weights, sizes * means, sizes * (1 - means)


def test_a_size_trend_is_found_and_stated():
    random = np.random.default_rng(5)
    n = np.round(np.exp(random.uniform(1, 7, 3000)))
    means, strengths = special.expit(-4 + 0.4 * np.log(n)), 10 * n**0.5
    y = random.binomial(n.astype(int), random.beta(strengths * means, strengths * (1 - means)))
    result = fit(dict(y=y, n=n), "binomial", value="y", trials="n", components=1)
    assert result.model["size_trend"]["centre"] == approx(0.4, abs=0.02)
    assert result.model["size_trend"]["strength"] == approx(0.5, abs=0.15)
    _, a, b = beta_shapes(result.model, n)
    assert result.model["log_marginal"] == approx(stats.betabinom.logpmf(y, n, a[:, 0], b[:, 0]).sum(), abs=0.01)
    assert "size_trend" not in fit(dict(y=y, n=n), "binomial", value="y", trials="n", size_trend="off").model
    assert "differ in size" in refusal(dict(y=[1, 5, 2]), "poisson", value="y", size_trend="on")


def test_the_default_predicts_the_next_season_better(shared):
    seasons = pl.read_csv(shared / "reference/lahman_batting.csv").partition_by("year")
    scores, errors = np.zeros(2), np.zeros(2)
    for season in seasons:
        y, n, next_y, next_n = (season[c].to_numpy()[:, None] for c in ("hits", "at_bats", "next_hits", "next_at_bats"))
        played = next_n[:, 0] > 0
        for i, flags in enumerate([{}, dict(plain=True)]):
            result = fit(dict(y=y[:, 0], n=n[:, 0]), "binomial", value="y", trials="n", **flags)
            weights, a, b = beta_shapes(result.model, n[:, 0])
            shares = special.softmax(np.log(weights) + stats.betabinom.logpmf(y, n, a, b), axis=1)
            scores[i] += np.log(np.sum(shares * stats.betabinom.pmf(next_y, next_n, a + y, b + n - y), axis=1))[
                played
            ].sum()
            errors[i] += np.sum((result["estimate"][played] - next_y[played, 0] / next_n[played, 0]) ** 2)
    assert scores[0] - scores[1] >= 500 and errors[0] < errors[1]


def test_dispersion_is_pearsons_ratio_and_divides_the_sizes():
    random = np.random.default_rng(6)
    exposure = random.uniform(2, 8, (40, 6))
    y = 3 * random.poisson(exposure * random.gamma(5, 0.4, (40, 1)) / 3)
    data = dict(y=y.ravel(), e=exposure.ravel(), g=np.repeat(np.arange(40), 6))
    expected = exposure * (y.sum(axis=1) / exposure.sum(axis=1))[:, None]
    ratio = np.sum((y - expected) ** 2 / expected) / (40 * 5)
    flags = dict(value="y", exposure="e", by="g")
    result = fit(data, "poisson", **flags)
    assert result.model["dispersion"] == approx(ratio, rel=1e-9)
    assert result["upper"] == approx(fit(data, "poisson", weight=1 / ratio, **flags)["upper"], rel=1e-6)
    assert "dispersion" not in fit(data, "poisson", dispersion="off", **flags).model
    assert update(data, "poisson", prior=saved(result), **flags)["size"] == approx(exposure.sum(axis=1) / ratio)


def test_single_trials_are_never_overdispersed():
    random = np.random.default_rng(7)
    group = random.integers(0, 3000, 12_000)
    assert (
        "dispersion"
        not in fit(
            dict(y=random.binomial(1, random.beta(1, 3, 3000)[group]), g=group), "binomial", value="y", by="g"
        ).model
    )


def test_variances_are_moderated_from_replicates_or_from_their_own_column():
    random = np.random.default_rng(8)
    rows = random.normal(1e6, np.sqrt(3 / random.gamma(3, 1, (500, 1))), (500, 5))
    variances = rows.var(axis=1, ddof=1)
    raw = fit(dict(y=rows.ravel(), g=np.repeat(np.arange(500), 5)), "variance", value="y", by="g", method="ml")
    given = fit(dict(v=variances), "variance", value="v", df=4, method="ml")
    best = optimize.minimize(
        lambda p: -stats.f.logpdf(variances, 4, np.exp(p[0]), scale=np.exp(p[1])).sum(), [1, 0], jac="3-point"
    )
    df, prior = np.exp(best.x)
    for result in (raw, given):
        assert result["estimate"] == approx((df * prior + 4 * variances) / (df + 4), rel=1e-4)
        assert result.model["log_marginal"] == approx(-best.fun, abs=1e-5)
    assert "--df" in refusal(dict(v=variances), "variance", value="v")


@pytest.mark.parametrize("family", ["normal", "von-mises"])
def test_spreads_are_unequal_only_where_the_data_say_so(family):
    random = np.random.default_rng(9)
    truths, sds = random.normal(3, 0.3, 1500), 0.07 * 10 ** random.random(1500)
    flags = dict(value="y", by="g") | (dict(units="radians") if family == "von-mises" else {})
    data = dict(y=random.normal(np.repeat(truths, 6), np.repeat(sds, 6)), g=np.repeat(np.arange(1500), 6))
    results = [fit(data, family, **flags), fit(data, family, spreads="common", **flags)]
    own, common = (np.mean(((r["lower"] < truths) & (truths < r["upper"]))[sds > 0.44]) for r in results)
    assert "spread of its own" in results[0].model["choices"][0]
    assert own > 0.91 and common < 0.82
    assert update(data, family, prior=saved(results[0]), **flags)["estimate"] == approx(
        results[0]["estimate"], abs=0.03
    )
    assert "spreads" not in fit(data | dict(y=random.normal(np.repeat(truths, 6), 0.2)), family, **flags).model


def test_the_extensions_work_together_at_any_number_of_threads():
    random = np.random.default_rng(10)
    x, exposure = random.normal(size=6000), np.exp(random.normal(2, 1, 6000))
    rates = np.exp(0.5 * x) * exposure**0.3 * random.gamma(20, 1 / 20, 6000) * np.where(random.random(6000) < 0.1, 4, 1)
    group = np.repeat(np.arange(6000), 3)
    data = dict(y=2 * random.poisson((rates * exposure)[group] / 2), e=exposure[group], x=x[group], g=group)
    one, two = (fit(data, "poisson", value="y", exposure="e", by="g", covariates="x", threads=n) for n in (1, 2))
    assert len(one.model["choices"]) == 3 and one.groups.equals(two.groups)
    assert one.model["coefficients"][1]["estimate"] == approx(0.5, abs=0.02)
    assert np.mean((one["lower"] < rates) & (rates < one["upper"])) == approx(0.95, abs=0.015)


@pytest.mark.parametrize(
    "flags, words",
    [
        (dict(components=0), "from 1 to 8"),
        (dict(size_trend="yes"), "--size-trend"),
        (dict(components=2, method="ml"), "--method bayes"),
        (dict(spreads="unequal"), "replicate rows"),
    ],
)
def test_refusals(flags, words):
    assert words in refusal(dict(y=[1, 5, 2]), "poisson", value="y", **flags)


def test_coverage_under_wrong_priors_in_a_short_simulation():
    lines = [
        line.split("|")[1:-1]
        for line in subprocess.check_output(["conjugo_robustness", "15"], text=True).splitlines()[2:]
    ]
    least = {"most extreme 2%": 90, "smallest fifth": 92, "all": 93, "noisiest fifth": 93}
    assert len(lines) == 25
    for truth, _, groups, watched, default, _, overall, rmse in lines:
        assert float(overall) >= 93 and float(rmse) < 1.02
        assert float(default) >= least[watched.strip()] or ("Student" in truth and int(groups) == 200)


def checked(data, family, **flags):
    lines = table(*fit_arguments(data, family, flags, "check"))
    return {
        (m, s): (v, p)
        for m, s, v, p in zip(*(lines[k] for k in ("measure", "subject", "value", "plug_in")), strict=True)
    }


def test_check_gives_coverage_and_the_exact_chance_of_the_worst_group():
    data = dict(y=np.array([0.3, -0.4, 0.9, 0.1, -0.8, 0.5, 4.0]), g=list("abcdefg"))
    lines = checked(data, "normal", value="y", precision=1, by="g")
    own, plug_in = lines["coverage", "all groups"]
    assert 0.93 < own < 0.99 and plug_in < own - 0.05
    assert next(subject for measure, subject in lines if measure == "worst") == "g"
    others, alphas = data["y"][:6], np.linspace(-20, 12, 2000)
    variances = 1 + np.exp(alphas)
    weights = special.softmax(
        stats.logistic.logpdf(alphas - np.log(8)) - 2.5 * np.log(variances) - 3 * others.var() / variances
    )
    assert lines["worst", "g"][0] == approx(
        2 * weights @ stats.norm.sf(4, others.mean(), np.sqrt(variances * 7 / 6)), rel=0.1
    )


def test_check_sees_a_prior_of_the_wrong_shape():
    data = dict(y=np.random.default_rng(11).standard_t(2, 1500) * 5)
    inside = ("left out", "inside the 50% prediction")
    assert checked(data, "normal", value="y", precision=1, plain=True)[inside][0] > 0.65
    assert checked(data, "normal", value="y", precision=1)[inside][0] == approx(0.5, abs=0.04)


@pytest.mark.parametrize(
    "family, flags",
    [
        ("poisson", dict(value="k", covariates="x")),
        ("binomial", dict(value="k", precision=40)),
        ("negative-binomial", dict(value="k", precision=30)),
        ("gamma", dict(value="a")),
        ("variance", dict(value="a")),
        ("tweedie", dict(value="a", precision=10)),
        ("inverse-gaussian", dict(value="a", precision=10)),
        ("ghs", dict(value="a", precision=20)),
        ("von-mises", dict(value="a", units="radians")),
        ("axial", dict(value="a", units="radians", precision=3)),
        ("harmonic", dict(value="a", precision=10)),
        ("multinomial", dict(value="k,l")),
        ("von-mises-fisher", dict(value="a,b", units="radians")),
        ("hyperboloid", dict(value="a,b", precision=20)),
    ],
)
def test_check_works_for_each_kind_of_family(family, flags):
    random = np.random.default_rng(12)
    group = np.repeat(np.arange(45), 4)
    means = random.gamma(12, 1 / 12, 45)[group]
    data = dict(
        g=group,
        x=group % 7,
        k=random.poisson(8 * means),
        l=random.poisson(8, 180),
        a=random.gamma(10, means / 10),
        b=random.normal(random.normal(0, 0.2, 45)[group], 0.2),
    )
    lines = checked(data, family, by="g", replicates=25, **flags)
    assert lines["coverage", "all groups"][0] == approx(0.955, abs=0.035)
    assert lines["left out", "inside the 80% prediction"][0] == approx(0.8, abs=0.16)

"""Thresholds, ranks and comparisons: against closed forms, simulation, brute force and JAGS."""

import jags
import numpy as np
import polars as pl
import pytest
from command import fit, fit_arguments, refusal, table, update
from pytest import approx
from scipy import integrate, stats

COUNTS = dict(value="y", exposure="e")
SITES = {"g": list("abcd"), "y": [3, 0, 11, 5], "e": [2.0, 1.5, 3.0, 4.0]}
POSTERIOR = stats.gamma(3 + np.array(SITES["y"]), scale=1 / (2 + np.array(SITES["e"])))


def verb(name, rows, family, **flags):
    return table(*fit_arguments(rows, family, flags, name))


def simulated(family, groups, seed, spread=1.0):
    """Rows, their flags, and the true values."""
    random = np.random.default_rng(seed)
    sizes = random.lognormal(2, 1, groups)
    if family == "normal":
        truths = random.normal(1, spread, groups)
        return {"y": random.normal(truths, sizes**-0.5), "e": sizes**-0.5}, dict(value="y", se="e"), truths
    if family == "poisson":
        truths = random.gamma(3 / spread**2, spread**2 / 3, groups)
        return {"y": random.poisson(truths * sizes), "e": sizes}, COUNTS, truths
    truths, trials = random.beta(3 / spread**2, 7 / spread**2, groups), random.integers(1, 40, groups)
    return {"y": random.binomial(trials, truths), "e": trials}, dict(value="y", trials="e"), truths


def test_thresholds_are_the_posteriors_tails():
    result = update(SITES, "poisson", by="g", prior="shape=3,rate=2", above=9, below=0.5, **COUNTS)
    assert result["p_above"] == approx(POSTERIOR.sf(9), rel=1e-10, abs=0)
    assert result["p_below"] == approx(POSTERIOR.cdf(0.5), rel=1e-10, abs=0)
    result = update(SITES, "poisson", by="g", prior="shape=3,rate=2", above=1.5, columns="lfsr", **COUNTS)
    assert result.groups.columns == ["g", "lfsr"]
    assert result["lfsr"] == approx(np.minimum(POSTERIOR.sf(1.5), POSTERIOR.cdf(1.5)))
    assert list(fit(SITES, "poisson", above=-1, **COUNTS)["p_above"]) == [1] * 4


@pytest.mark.parametrize("family", ["normal", "gamma", "hyperbola", "harmonic", "inverse-gaussian", "tweedie", "ghs"])
@pytest.mark.parametrize("method", ["bayes", "reml"])
def test_a_threshold_at_an_intervals_end_has_its_tail(family, method):
    flags = dict(value="y", precision=9, method=method)
    rows = {"y": [0.5, 2.6, 1.1, 4.0, 0.9, 7, 1.4, 2, 3.1, 1.8, 2.2, 2.9]}
    upper = fit(rows, family, **flags)["upper"][1]
    assert fit(rows, family, above=upper, **flags)["p_above"][1] == approx(0.025, rel=1e-4)


@pytest.mark.parametrize("family", ["normal", "poisson", "binomial"])
def test_probabilities_are_calibrated_and_the_false_discovery_rate_is_held(family):
    rows, flags, truths = simulated(family, 60_000, 1)
    threshold = np.quantile(truths, 0.7)
    result = fit(rows, family, above=threshold, fdr=0.1, **flags)
    chances, flagged = result["p_above"], result["flagged"] == 1
    for band in np.array_split(np.argsort(chances), 10):
        assert np.mean(truths[band] > threshold) == approx(chances[band].mean(), abs=0.02)
    assert np.mean(truths[flagged] <= threshold) == approx(0.1, abs=0.012)
    assert flagged.sum() == np.sum(np.cumsum(np.sort(1 - chances) - 0.1) <= 0)
    assert chances[flagged].min() >= chances[~flagged].max()


def test_an_arc_is_the_von_mises_laws():
    rows = {"g": range(4), "y": [350, 20, 170, 90]}
    result = update(
        rows, "von-mises", by="g", value="y", units="degrees", precision=3, prior="centre=0,strength=1", arc="340:30"
    )
    for centre, strength, chance in zip(result["estimate"], result["strength"], result["p_arc"], strict=True):
        density = stats.vonmises(strength, np.radians(centre)).pdf
        assert chance == approx(integrate.quad(density, *np.radians([-20, 30]))[0], rel=1e-8)
    learned = fit(rows, "axial", value="y", units="degrees", precision=3)
    arc = f"{learned['lower'][1]}:{learned['upper'][1]}"
    assert fit(rows, "axial", value="y", units="degrees", precision=3, arc=arc)["p_arc"][1] == approx(0.95, abs=1e-5)


@pytest.mark.parametrize(("dimension", "precision"), [(2, 3), (3, 0.5), (3, 40), (8, 30), (100, 900)])
def test_a_cap_is_the_share_of_scipys_draws(dimension, precision):
    point, centre = np.eye(dimension)[0], 0.9 * np.eye(dimension)[0] + np.sqrt(0.19) * np.eye(dimension)[1]
    names = [f"x{j}" for j in range(dimension)]
    flags = dict(value=",".join(names), precision=precision, prior=f"centre={':'.join(map(str, point))},strength=1")
    result = update(
        dict(zip(names, point[:, None], strict=True)),
        "von-mises-fisher",
        cap=":".join(map(str, [*centre, 0.56])),
        **flags,
    )
    draws = stats.vonmises_fisher(point, precision + 1, seed=1).rvs(100_000)
    assert result["p_cap"][0] == approx(np.mean(draws @ centre > np.cos(0.56)), abs=0.005)


@pytest.mark.parametrize(("family", "flags"), [("von-mises-fisher", {"units": "degrees"}), ("hyperboloid", {})])
def test_a_fits_own_cap_holds_its_level(family, flags):
    random = np.random.default_rng(2)
    rows = {name: np.repeat(random.normal(0, 1, 30), 3) + random.normal(0, 0.7, 90) for name in "xy"}
    rows = {name: cells * (15 if flags else 0.3) for name, cells in rows.items()} | {"g": np.repeat(range(30), 3)}
    flags = flags | dict(by="g", value="x,y", plain=True)
    cap = ":".join(map(str, fit(rows, family, **flags).groups.select("estimate_x", "estimate_y", "radius").row(0)))
    assert fit(rows, family, cap=cap, **flags)["p_cap"][0] == approx(0.95, abs=0.006)


def test_each_share_of_a_multinomial_has_its_threshold():
    result = update(
        {"a": [3], "b": [5], "c": [1]}, "multinomial", value="a,b,c", prior="centre=0.5:0.25:0.25,strength=4", above=0.4
    )
    assert [result[f"p_above_{name}"][0] for name in "abc"] == approx(stats.beta([5, 6, 2], [8, 7, 11]).sf(0.4))


@pytest.mark.parametrize("groups", [30, 1000, 1500])
@pytest.mark.parametrize("spread", [0.3, 30])
def test_ranks_are_those_of_brute_force(groups, spread):
    rows, flags, _ = simulated("normal", groups, 3, spread)
    result = fit(rows, "normal", verb="rank", method="ml", top=5, **flags)
    draws = np.random.default_rng(1).normal(result["estimate"], result["sd"], (10_000, groups))
    ranks = stats.rankdata(-draws, axis=1)
    sds = ranks.std(axis=0)
    assert np.all(np.abs(result["rank"] - ranks.mean(axis=0)) < 0.15 * sds + 0.25)
    for end, level in (("rank_lower", 0.025), ("rank_upper", 0.975)):
        assert np.all(np.abs(result[end] - np.quantile(ranks, level, axis=0)) <= 0.35 * sds + 1)
    assert result["p_top"] == approx(np.mean(ranks <= 5, axis=0), abs=0.04)
    assert result["p_top"].sum() == approx(5, rel=0.03)


@pytest.mark.parametrize("family", ["normal", "poisson", "binomial"])
@pytest.mark.parametrize(("groups", "spread"), [(900, 1), (50_000, 1), (50_000, 0.2), (50_000, 3)])
def test_rank_intervals_cover(family, groups, spread):
    rows, flags, truths = simulated(family, groups, 4, spread)
    result = fit(rows, family, verb="rank", top=100, **flags)
    ranks = stats.rankdata(-truths)
    assert 0.93 <= np.mean((result["rank_lower"] <= ranks) & (ranks <= result["rank_upper"])) <= 0.97
    assert result["rank"].mean() == approx((groups + 1) / 2, rel=2e-3)
    assert result["p_top"].sum() == approx(100, rel=0.06)


def test_two_groups_under_a_given_prior():
    found = verb("compare", SITES, "poisson", by="g", prior="shape=3,rate=2", groups="c,a", **COUNTS)
    ratio = stats.betaprime(14, 6, scale=4 / 5)
    own, other = stats.gamma(14, scale=1 / 5), stats.gamma(6, scale=1 / 4)
    assert list(found["g"]) == ["c", "a"] and np.isnan(found["ratio"][1])
    assert [found["p_greater"][0], *found["p_best"]] == approx([ratio.sf(1), ratio.sf(1), ratio.cdf(1)], abs=0.003)
    assert [found[name][0] for name in ("ratio_lower", "ratio", "ratio_upper")] == approx(
        ratio.ppf([0.025, 0.5, 0.975]), rel=0.01
    )
    assert found["difference"][0] == approx(own.mean() - other.mean(), abs=0.01)
    assert other.expect(lambda x: own.cdf(x + found["difference_lower"][0])) == approx(0.025, abs=0.002)
    assert found["expected_loss"][0] == approx(integrate.quad(lambda x: own.cdf(x) * other.sf(x), 0, 30)[0], rel=0.03)
    lowest = verb("compare", SITES, "poisson", by="g", prior="shape=3,rate=2", lowest_is_best=True, **COUNTS)
    assert lowest["p_best"][1] == approx(np.mean(POSTERIOR.rvs((10**5, 4), 1).argmin(axis=1) == 1), abs=0.006)


def test_groups_with_no_data_share_the_priors_uncertainty():
    """Their difference is free of the common centre, so it is narrower than if they were independent."""
    rows = {"y": [0.1, -0.1, 0, 0, 0], "se": [1, 1, 1, np.inf, np.inf]}
    found = verb("compare", rows, "normal", value="y", se="se", groups="4,5", level=0.5)
    nodes = fit(rows, "normal", value="y", se="se").model["nodes"]
    weights, strengths = ([node[key] for node in nodes] for key in ("weight", "strength"))
    inside = np.average(
        stats.norm.cdf(found["difference_upper"][0] * np.sqrt(np.array(strengths) / 2)), weights=weights
    )
    assert inside == approx(0.75, abs=0.005)


def test_the_angle_between_directions():
    flags = dict(value="y", units="degrees", precision=400, prior="centre=0,strength=1e-6")
    found = verb("compare", {"y": [10, 340]}, "von-mises", **flags)
    gap = stats.norm(30, np.degrees(np.sqrt(2 / 400)))
    for name in ("difference", "angle"):
        assert [found[name + end][0] for end in ("_lower", "", "_upper")] == approx(
            gap.ppf([0.025, 0.5, 0.975]), abs=0.1
        )
    flags |= dict(value="y,z", precision=5, prior="centre=0:0,strength=1e-6")
    found = verb("compare", {"y": [90, 0], "z": [0, 0]}, "von-mises-fisher", **flags)
    first, second = (stats.vonmises_fisher(np.eye(3)[j], 5, seed=j).rvs(10**5) for j in (0, 1))
    angles = np.degrees(np.arccos(np.sum(first * second, axis=1)))
    assert [found["angle"][0], found["angle_upper"][0]] == approx([angles.mean(), np.quantile(angles, 0.975)], abs=0.6)


@pytest.mark.parametrize(
    ("name", "events", "trials"), [("ny_hospitals", "deaths", "cases"), ("rat_tumours", "tumours", "rats")]
)
def test_comparisons_and_the_borrowed_prior_agree_with_jags(shared, name, events, trials):
    """Within four standard errors of the two samplers together."""
    path = shared / f"reference/{name}.csv"
    rows, flags = pl.read_csv(path), dict(value=events, trials=trials)
    chosen = [1, len(rows) // 2, len(rows)]
    *rates, new = jags.draws(
        rows[events].to_numpy(), rows[trials].to_numpy(), [*(f"rate[{i}]" for i in chosen), "new"], 20_000
    )

    def assert_agrees(ours, values, own_draws=200_000):
        mean, error = jags.mean_and_error(values.astype(float))
        assert abs(ours - mean) <= 4 * np.sqrt(error**2 + values.var() / own_draws)

    found = verb("compare", path, "binomial", groups=",".join(map(str, chosen)), control=chosen[0], plain=True, **flags)
    for line, rate in enumerate(rates):
        assert_agrees(found["p_best"][line], rate == np.max(rates, axis=0))
        assert_agrees(found["expected_loss"][line], np.max(rates, axis=0) - rate)
    for line in (1, 2):
        assert_agrees(found["p_greater"][line], rates[line] > rates[0])
        assert_agrees(found["difference"][line], rates[line] - rates[0])
        assert_agrees(0.025, rates[line] - rates[0] < found["difference_lower"][line])
        assert_agrees(0.975, rates[line] / rates[0] < found["ratio_upper"][line])

    prior = fit(path, "binomial", verb="borrow", **flags)
    weights, centres, strengths = prior["weight"], prior.groups["centre"].to_numpy(), prior["strength"]
    assert len(weights) <= 4
    assert_agrees(weights @ centres, new, np.inf)
    for x in np.quantile(new[::7], [0.01, 0.1, 0.5, 0.9, 0.99]):
        assert_agrees(weights @ stats.beta(centres * strengths, (1 - centres) * strengths).cdf(x), new < x, np.inf)


def test_threads_do_not_change_a_bit():
    for groups in (300, 30_000):
        rows, flags, _ = simulated("poisson", groups, 5)
        one, two = (fit(rows, "poisson", verb="rank", threads=threads, **flags).groups for threads in (1, 2))
        assert one.equals(two)
    one, two = (verb("compare", simulated("poisson", 300, 5)[0], "poisson", threads=n, **COUNTS) for n in (1, 2))
    assert list(one["expected_loss"]) == list(two["expected_loss"])


@pytest.mark.parametrize(
    ("name", "family", "flags", "words"),
    [
        ("fit", "poisson", dict(fdr=0.1), "needs something to flag"),
        ("fit", "poisson", dict(above=1, fdr=5), "between 0 and 1"),
        ("fit", "binomial", dict(trials=100, above=4), "For 4%, give 0.04"),
        ("fit", "poisson", dict(arc="1:2"), "is for angles"),
        ("fit", "poisson", dict(columns="p_above"), "no other flag asks"),
        ("fit", "von-mises", dict(units="hours", precision=1, above=1), "Ask for an --arc"),
        ("fit", "von-mises", dict(units="hours", precision=1, arc=1), "two angles"),
        ("rank", "axial", dict(units="hours", precision=1), "have none"),
        ("rank", "normal", dict(method="adm", precision=1), "none of them together"),
        ("rank", "poisson", dict(top=0), "at least 1"),
        ("compare", "poisson", dict(by="g", control="e"), "no group 'e'"),
        ("compare", "poisson", dict(by="g", groups="a"), "at least two"),
        ("compare", "von-mises", dict(units="hours", precision=1), "no best"),
    ],
)
def test_a_question_that_makes_no_sense_is_refused(name, family, flags, words):
    assert words in refusal(SITES, family, name, value="y", **flags)

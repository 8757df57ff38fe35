"""Large tables go through a grid of states. Each check here takes the groups one by one."""

from types import SimpleNamespace

import conjugo
import numpy as np
import pytest
from pytest import approx
from scipy import optimize, special

pytestmark = pytest.mark.filterwarnings("ignore::conjugo.Notice")
GROUPS = 150_000


def table(rates):
    """A few groups lie off the grid, by their count or by their size."""
    random = np.random.default_rng(1)
    exposure = random.lognormal(1.5, 0.6, GROUPS)
    exposure[:200] *= 200
    exposure[200:210] = 1e-14
    return {"y": random.poisson(exposure * rates(random)), "e": exposure}


def fitted(rows, **options):
    return conjugo.fit(rows, family="poisson", value="y", exposure="e", **options)


def log_marginals(rows, centre, strength):
    y, e, shape = rows["y"], rows["e"], centre * strength
    choices = special.gammaln(shape + y) - special.gammaln(shape) - special.gammaln(y + 1)
    return choices - shape * np.log1p(e / strength) - y * np.log1p(strength / e)


def test_the_likeliest_prior():
    rows = table(lambda random: random.gamma(3, 1 / 3, GROUPS))
    y, e = rows["y"], rows["e"]

    def score(x):
        shape, rate = x
        return [
            np.mean(special.digamma(shape + y) - special.digamma(shape) - np.log1p(e / rate)),
            np.mean(shape / rate - (shape + y) / (rate + e)),
        ]

    shape, rate = optimize.root(score, [3, 3], tol=1e-13).x
    model = fitted(rows, method="ml").model
    assert model["components"] == [approx({"weight": 1, "centre": shape / rate, "strength": rate}, rel=1e-8)]
    assert model["log_marginal"] == approx(log_marginals(rows, shape / rate, rate).sum(), rel=1e-11)


@pytest.mark.parametrize("apart", [3, 30])
def test_a_mixtures_estimates_and_intervals(apart):
    rows = table(lambda random: random.gamma(20, 1 / 20, GROUPS) * np.where(random.random(GROUPS) < 0.3, apart, 1) / 3)
    fit = fitted(rows, components=2, size_trend="off")
    parts = [SimpleNamespace(**part) for part in fit.model["components"]]
    logs = np.array([np.log(part.weight) + log_marginals(rows, part.centre, part.strength) for part in parts])
    assert fit.model["log_marginal"] == approx(special.logsumexp(logs, axis=0).sum(), rel=1e-10)

    # A few thousand groups are solved one by one, and closely. So are those off the grid, but only to 1e-3 of their sd.
    some = {name: cells[:4000] for name, cells in rows.items()}
    alone = conjugo.predict(some, prior=fit.model, value="y", exposure="e").groups
    for name in ("estimate", "sd", "lower", "upper", "shrinkage"):
        errors = np.abs(fit.groups[name][:4000] - alone[name]) / (1 if name == "shrinkage" else alone["sd"])
        assert np.quantile(errors, 0.9) < 1e-6 and errors.max() < 1e-3, name


def test_a_size_trend_for_groups_with_data_and_for_new_ones():
    random = np.random.default_rng(2)
    exposure = random.lognormal(1.5, 0.6, GROUPS)
    rates = random.gamma(20, 1 / 20, GROUPS) * np.where(random.random(GROUPS) < 0.3, 3, 1)
    rows = {"y": random.poisson(exposure**1.3 * rates), "e": exposure}
    model = fitted(rows, components=2, size_trend="on").model
    for options in ({"value": "y", "exposure": "e"}, {"exposure": "e"}):
        whole, some = (
            conjugo.predict({name: cells[:count] for name, cells in rows.items()}, prior=model, **options).groups
            for count in (GROUPS, 4000)
        )
        for name in ("estimate", "lower", "upper"):
            assert np.abs((whole[name][:4000] - some[name]) / some["sd"]).max() < 1e-3, name


def amounts_of(family, random, means, sizes):
    if family == "tweedie":
        return random.gamma(random.poisson(2 * sizes * np.sqrt(means)), np.sqrt(means) / (2 * sizes))
    draws = {
        "normal": lambda: random.normal(1e6 + means, sizes**-0.5),
        "ghs": lambda: random.normal(means, np.sqrt((1 + means**2) / sizes)),
        "gamma": lambda: random.gamma(sizes, means / sizes),
        "inverse-gaussian": lambda: random.wald(means, sizes),
        "negative-binomial": lambda: random.negative_binomial(sizes, 1 / (1 + means)),
        "poisson": lambda: random.poisson(sizes * means),
    }
    return draws[family]()


def assert_as_one_by_one(rows, fit, on_grid=True, **columns):
    some = {name: cells[:4000] for name, cells in rows.items()}
    alone = conjugo.predict(some, prior=fit.model, **columns).groups
    # Under a trend, the centre's uncertainty is left out at the sizes where it widens a posterior by under 1e-3.
    of_sd = 1e-3 if fit.model.get("size_trend") else 1e-4
    for name, allowed in {"estimate": 1e-4, "sd": of_sd, "shrinkage": 1e-4, "lower": 1e-3, "upper": 1e-3}.items():
        errors = np.abs(fit.groups[name][:4000] - alone[name]) / (1 if name == "shrinkage" else alone["sd"])
        assert errors.max(where=on_grid, initial=0) < allowed, name


@pytest.mark.parametrize("trend", ["off", "on"])
@pytest.mark.parametrize(
    "family", ["normal", "ghs", "gamma", "inverse-gaussian", "negative-binomial", "tweedie", "poisson"]
)
def test_a_mixture_of_values_that_all_differ(family, trend):
    random = np.random.default_rng(3)
    sizes = random.lognormal(2, 0.8, GROUPS)
    means = random.gamma(30, 1 / 30, GROUPS) * np.where(random.random(GROUPS) < 0.2, 4, 1)
    rows = {"y": amounts_of(family, random, means, sizes), "e": sizes, "w": random.uniform(0.5, 1, GROUPS)}
    columns = {"value": "y", "precision": "e", "weight": "w"}
    fit = conjugo.fit(rows, family=family, components=2, size_trend=trend, **columns)
    assert_as_one_by_one(rows, fit, **columns)


def test_one_prior_whose_posteriors_have_slow_tails():
    random = np.random.default_rng(7)
    sizes = random.lognormal(2, 0.8, GROUPS)
    rows = {"y": amounts_of("ghs", random, random.normal(1, 0.5, GROUPS), sizes), "e": sizes}
    fit = conjugo.fit(rows, family="ghs", value="y", precision="e", plain=True)
    assert len(fit.model["nodes"]) == 1
    assert_as_one_by_one(rows, fit, value="y", precision="e")


@pytest.mark.parametrize("log_odds", [-5, 0, 5])
def test_a_mixture_of_rates_from_few_trials_to_millions(log_odds):
    random = np.random.default_rng(6)
    trials = np.ceil(random.lognormal(7, 2, GROUPS))
    rates = special.expit(log_odds + random.standard_t(4, GROUPS) / 2)
    rows = {"y": random.binomial(trials.astype(int), rates), "n": trials}
    fit = conjugo.fit(rows, family="binomial", value="y", trials="n", components=2)
    assert_as_one_by_one(rows, fit, trials[:4000] > 128, value="y", trials="n")
    assert 0 <= fit.groups["lower"].min() and fit.groups["upper"].max() <= 1


def test_groups_that_do_not_differ():
    random = np.random.default_rng(4)
    se = random.uniform(0.5, 2, GROUPS)
    rows = {"y": random.normal(10, se), "se": se}
    fit = conjugo.fit(rows, family="normal", value="y", se="se", plain=True)
    assert len(fit.model["nodes"]) > 8
    assert_as_one_by_one(rows, fit, value="y", se="se")


@pytest.mark.parametrize("se", [1, 1e-3])
def test_a_normal_mixture_is_at_the_peak_of_the_groups_own_likelihood(se):
    """With the small standard errors, the narrow component is a spike far finer than the table's spread."""
    random = np.random.default_rng(5)
    errors = se * random.uniform(0.5, 2, GROUPS)
    effects = np.where(random.random(GROUPS) < 0.8, 2 * se * random.normal(size=GROUPS), random.normal(4, 9, GROUPS))
    rows = {"y": random.normal(effects, errors), "se": errors}
    fit = conjugo.fit(rows, family="normal", value="y", se="se", components=2, size_trend="off")
    parts = [SimpleNamespace(**part) for part in fit.model["components"]]
    variances = np.array([1 / part.strength + errors**2 for part in parts])
    gaps = np.array([rows["y"] - part.centre for part in parts])
    logs = np.log([[part.weight] for part in parts]) - (np.log(2 * np.pi * variances) + gaps**2 / variances) / 2
    assert fit.model["log_marginal"] == approx(special.logsumexp(logs, axis=0).sum(), rel=1e-10)
    scores = special.softmax(logs, axis=0) * gaps / variances
    assert np.abs(scores.sum(axis=1) / np.linalg.norm(scores, axis=1)).max() < 1e-6
    assert_as_one_by_one(rows, fit, value="y", se="se")

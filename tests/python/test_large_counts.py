"""Large Poisson tables go through a grid of sizes. Each check here takes the groups one by one."""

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

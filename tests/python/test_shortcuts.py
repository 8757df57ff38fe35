"""What a subsample, equal states, blocks or rejection speed up, beside SciPy and closed forms."""

import conjugo
import numpy as np
import pytest
from conjugo import laws
from pytest import approx
from scipy import optimize, special, stats

pytestmark = pytest.mark.filterwarnings("ignore::conjugo.Notice")


@pytest.mark.parametrize("most", [6, 40], ids=["few states", "thousands"])
def test_equal_multinomial_groups_each_get_their_own_cells(most):
    random = np.random.default_rng(1)
    totals = random.integers(1, most, 60_000)
    counts = random.multinomial(totals, random.dirichlet([4, 2, 1], len(totals)))
    rows = dict(zip("abc", counts.T, strict=True))
    fit = conjugo.fit(rows, family="multinomial", value=list(rows), method="ml", plain=True, above=0.3)

    def score(shapes):
        whole = special.digamma(shapes.sum()) - special.digamma(shapes.sum() + totals)
        return (special.digamma(shapes + counts) - special.digamma(shapes)).mean(axis=0) + whole.mean()

    prior = fit.model["components"][0]
    shapes = np.array(prior["centre"]) * prior["strength"]
    assert shapes == approx(optimize.root(score, [4, 2, 1], tol=1e-12).x, rel=1e-3)
    assert fit.model["log_marginal"] == approx(
        stats.dirichlet_multinomial.logpmf(counts, shapes, totals).sum(), rel=1e-9
    )
    for name, shape in zip(rows, shapes, strict=True):
        law = stats.beta(shape + rows[name], shapes.sum() - shape + totals - rows[name])
        np.testing.assert_allclose(fit.groups[f"estimate_{name}"], law.mean(), rtol=1e-9)
        np.testing.assert_allclose(fit.groups[f"upper_{name}"], law.ppf(0.975), rtol=1e-8)
        np.testing.assert_allclose(fit.groups[f"p_above_{name}"], law.sf(0.3), atol=1e-8)


def directions_about(centres, concentrations, random):
    """Von Mises-Fisher draws in three dimensions, where the cosine is exponential."""
    cosines = 1 + np.log1p(random.random(len(centres)) * np.expm1(-2 * concentrations)) / concentrations
    across = np.cross(centres, random.normal(size=centres.shape))
    across /= np.linalg.norm(across, axis=1, keepdims=True)
    return cosines[:, None] * centres + np.sqrt(1 - cosines**2)[:, None] * across


def test_a_large_mixture_on_a_sphere_is_recovered_and_covers():
    random = np.random.default_rng(2)
    is_first = random.random(60_000) < 0.7
    truths = directions_about(
        np.where(is_first[:, None], [1.0, 0, 0], [0.6, 0.8, 0]), np.where(is_first, 30, 8), random
    )
    precisions = random.uniform(5, 40, len(truths))
    rows = dict(zip("xyz", directions_about(truths, precisions, random).T, strict=True)) | {"k": precisions}
    fit = conjugo.fit(rows, family="von-mises-fisher", value=list("xyz"), precision="k")
    first, second = sorted(fit.model["components"], key=lambda part: -part["weight"])
    assert (first["weight"], first["strength"], second["strength"]) == approx((0.7, 30, 8), rel=0.05)
    assert [*first["centre"], *second["centre"]] == approx([1, 0, 0, 0.6, 0.8, 0], abs=0.03)
    estimates = np.column_stack([fit.groups[f"estimate_{name}"] for name in "xyz"])
    is_covered = np.arccos(np.minimum((estimates * truths).sum(axis=1), 1)) <= fit.groups["radius"]
    assert is_covered.mean() == approx(0.95, abs=0.005)


def test_a_small_cluster_of_embeddings_covers_in_a_large_table():
    random = np.random.default_rng(8)
    is_rare = np.arange(2500) < 150
    law = stats.vonmises_fisher
    truths = np.vstack([law(np.eye(64)[j], 3000).rvs(count, random) for j, count in enumerate([150, 2350])])
    values = np.vstack([law(truth, 1000).rvs(1, random) for truth in truths])
    fit = conjugo.fit({"v": values}, family="von-mises-fisher", value="v", precision=1000)
    estimates = np.column_stack([fit.groups[f"estimate_v_{j + 1}"] for j in range(64)])
    is_covered = np.arccos(np.minimum((estimates * truths).sum(axis=1), 1)) <= fit.groups["radius"]
    assert is_covered[is_rare].mean() > 0.9 and is_covered.mean() == approx(0.95, abs=0.02)


@pytest.mark.parametrize("outlier", [0, 1e4])
def test_the_likeliest_prior_for_groups_of_one_size(outlier):
    """It has a closed form, and one group that the subsample lacks may set it."""
    values = np.random.default_rng(3).normal(5, 2, 40_000)
    values[17] += outlier
    fit = conjugo.fit({"y": values}, family="normal", value="y", precision=1, method="ml", plain=True)
    expected = {"weight": 1, "centre": values.mean(), "strength": 1 / (values.var() - 1)}
    assert fit.model["components"] == [approx(expected, rel=1e-8)]


def test_many_draws_are_projected_to_their_likeliest_law():
    draws = np.random.default_rng(4).lognormal(0, 0.5, 40_000)
    shape, _, scale = stats.gamma.fit(draws, floc=0)
    prior = conjugo.project({"x": draws}, family="poisson", value="x").model["components"][0]
    assert (prior["centre"], prior["strength"]) == approx((shape * scale, 1 / scale), rel=1e-7)


def test_rows_are_left_out_across_blocks():
    random = np.random.default_rng(5)
    rows = {"g": random.zipf(1.5, 9000) % 500, "y": random.poisson(3, 9000), "e": random.uniform(0.5, 2, 9000)}
    options = {"family": "poisson", "by": "g", "value": "y", "exposure": "e", "prior": "shape=3,rate=2"}
    lines = conjugo.update(rows, leave_one_out=True, **options).groups
    g, y, e = (cells[lines["row"] - 1] for cells in rows.values())
    shape, rate = 3 + np.bincount(g, y)[g] - y, 2 + np.bincount(g, e)[g] - e
    np.testing.assert_allclose(lines["estimate"], shape / rate, rtol=1e-11)
    np.testing.assert_allclose(lines["log_predictive"], stats.nbinom.logpmf(y, shape, rate / (rate + e)), atol=1e-8)


@pytest.mark.parametrize("mean, precision", [(0, 1), (-30, 1), (3, 1.3), (0.5, 400), (2, 0.6), (1e12, 2), (-1e40, 2)])
def test_secant_draws_follow_the_density(mean, precision):
    """Far out, the values over their mean are gamma."""
    x = laws.HyperbolicSecant(mean, precision).rvs(40_000, random_state=6)
    if abs(mean) > 1e6:
        assert stats.kstest(x / mean, stats.gamma(precision, scale=1 / precision).cdf).pvalue > 1e-3
        return
    grid = mean + np.hypot(1, mean) / np.sqrt(precision) * np.linspace(-30, 30, 200_001)
    logs = 2 * special.loggamma(precision * (1 + 1j * grid) / 2).real + precision * grid * np.arctan(mean)
    assert stats.kstest(x, lambda at: np.interp(at, grid, special.softmax(logs).cumsum())).pvalue > 1e-3


def test_secant_draws_of_mixed_precisions():
    law = laws.HyperbolicSecant(1.5, np.tile([0.3, 4], 3000))
    levels = law.cdf(law.rvs(random_state=9))
    assert min(stats.kstest(levels[j::2], "uniform").pvalue for j in (0, 1)) > 1e-3


def test_secant_predictions_follow_their_tails():
    law = laws.HyperbolicSecantPredictive(0.7, 1.5, 2)
    levels = np.array([0.001, 0.05, 0.3, 0.6, 0.95, 0.999])
    counts = np.bincount(np.searchsorted(law.ppf(levels), law.rvs(100_000, random_state=7)))
    assert stats.chisquare(counts, 100_000 * np.diff([0, *levels, 1])).pvalue > 1e-3

"""The laws, the dual structure and Kagan's toolkit, beside SciPy, statsmodels and closed forms."""

from math import cosh, exp, inf, log, sinh

import conjugo
import numpy as np
import pytest
import statsmodels.api as sm
from conjugo import kagan, laws
from numpy.testing import assert_allclose
from scipy import special, stats

A = np.array([[0.7], [3.0]])
PAIRS = [
    (laws.Normal(A, [1, 2, 3]), stats.norm(A, [1, 2, 3])),
    (laws.Gamma(rate=2, shape=A), stats.gamma(A, scale=0.5)),
    (laws.Beta(2, b=A), stats.beta(2, A)),
    (laws.BetaBinomial(9, A, 2), stats.betabinom(9, A, 2)),
    (laws.NegativeBinomial(4, 2), stats.nbinom(2, 1 / 3)),
]


@pytest.mark.parametrize(("ours", "theirs"), PAIRS, ids=lambda law: type(law).__name__)
def test_methods_broadcast_as_scipys(ours, theirs):
    density = "logpmf" if hasattr(theirs.dist, "logpmf") else "logpdf"
    for x in (0.3, [0.1, 0.5, 0.8], np.full((4, 1, 1), 0.6), np.empty((0, 1, 1))):
        points = theirs.ppf(x)
        for name, at in {density: points, "cdf": points, "sf": points, "logsf": points, "ppf": x, "isf": x}.items():
            found, expected = getattr(ours, name)(at), getattr(theirs, name)(at)
            assert np.shape(found) == np.shape(expected)
            assert_allclose(found, expected, 1e-10, 1e-14)
    for name in ("mean", "var", "std", "median", "entropy"):
        assert_allclose(getattr(ours, name)(), getattr(theirs, name)(), 1e-7)
    assert_allclose(ours.interval(0.9), theirs.interval(0.9))
    assert np.shape(ours.rvs()) == np.shape(theirs.rvs())


def test_vectors_are_on_the_last_axis():
    mu = np.array([[0, 0, 1.0], [0.6, 0.8, 0]])
    x = stats.uniform_direction(3, seed=1).rvs((4, 1))
    expected = [[stats.vonmises_fisher(centre, 5).logpdf(point[0]) for centre in mu] for point in x]
    assert_allclose(laws.VonMisesFisher(mu, 5).logpdf(x), expected)
    assert_allclose(laws.Dirichlet([1, 3]).mean(), [0.25, 0.75])
    assert laws.Hyperboloid([0.5], 3).rvs(4).shape == (4, 1)


def test_draws_follow_the_random_state():
    law = laws.Gamma(3, 2)
    for state in (lambda: 7, lambda: np.random.default_rng(7), lambda: np.random.RandomState(7)):
        assert np.array_equal(law.rvs(5, state()), law.rvs(size=5, random_state=state()))
    assert law.rvs() != law.rvs()
    assert stats.kstest(law.rvs((50, 40), 1).ravel(), stats.gamma(3, scale=0.5).cdf).pvalue > 0.01
    with pytest.raises(ValueError, match="do not fit"):
        laws.Gamma(A, 1).rvs(3)


def test_a_fit_is_a_law_that_unpacks():
    x = stats.gamma(3).rvs(200, random_state=1)
    expected, _, scale = stats.gamma.fit(x, floc=0)
    shape, rate = found = laws.Gamma.fit(x)
    assert_allclose([shape, rate, found.shape, found.mean()], [expected, 1 / scale, expected, x.mean()])
    assert laws.Gamma.fit(x, shape=2).rate == pytest.approx(2 / x.mean())


def test_bad_parameters_are_refused():
    with pytest.raises(ValueError, match="rate is -1"):
        laws.Gamma(1, -1)
    for values, named in (((1,), {}), ((1, 2, 3), {}), ((1,), {"shape": 2}), ((1,), {"scale": 2})):
        with pytest.raises(TypeError, match="shape, rate"):
            laws.Gamma(*values, **named)


def test_the_poisson_conjugate_analysis():
    poisson = conjugo.Conjugate("poisson")
    law, other = (3, 5), conjugo.Term(1.5, 2)
    gamma, second = stats.gamma(15, scale=1 / 5), stats.gamma(3, scale=1 / 2)
    divergence = gamma.expect(lambda x: gamma.logpdf(x) - second.logpdf(x))
    assert poisson.has_dual() and poisson.dual(2).eta == pytest.approx(log(2))
    assert poisson.h(3) @ (poisson.f(2) - poisson.f(3)) == pytest.approx(3 * log(1.5) - 1)
    assert poisson.deviance(3, 2) == pytest.approx(3 * log(1.5) - 1)
    assert poisson.sampling_divergence(3, 2, precision=4) == pytest.approx(4 * (3 * log(1.5) - 1))
    assert poisson.psi_hessian(2) == pytest.approx(np.array([[2]]))
    assert poisson.three_point(1, 2, 4) == pytest.approx(
        poisson.dual_loss(1, 4) - poisson.dual_loss(1, 2) - poisson.dual_loss(2, 4)
    )
    assert poisson.mean_length(2, 1) == pytest.approx(1)
    assert poisson.mean(law) == pytest.approx(3)
    assert poisson.mean_of(law, log) == pytest.approx(special.digamma(15) - log(5))
    assert poisson.mean_deviance(law, 2) == pytest.approx(gamma.expect(lambda mu: 2 * log(2 / mu) - 2 + mu))
    assert poisson.divergence(law, other) == pytest.approx(divergence)
    assert poisson.density_divergence("14 * log(x) - 5 * x", other) == pytest.approx(divergence)
    assert poisson.project(lambda x: 2 * log(x) - 2 * x) == pytest.approx((1.5, 2, 0), abs=1e-8)
    assert poisson.information(other, (4, 3)) == pytest.approx(poisson.divergence(law, (4, 3)))
    assert np.isfinite(poisson.log_normaliser(law))
    for name in poisson.losses():
        expected = gamma.expect(lambda mu, name=name: poisson.loss(name, mu, 2.5), lb=0.01, ub=20)
        assert sum(poisson.risks(law, 2.5)[name]) == pytest.approx(expected)
    assert poisson.glm_identity([(1, 1), (3, 1)], [2, 2], [1, 1]).remainder == pytest.approx(0)
    tilted = poisson.tilted(other, (4, 3), "sin(x)", 0.3)
    bounded = ["sin(x)", "cos(x)", "sin(2 * x)", np.tanh]
    for found in (tilted, poisson.multiplied(other, (4, 3), bounded, 0.3)):
        assert gamma.expect(
            lambda x, found=found: x * np.exp(found.log_posterior(x) - gamma.logpdf(x)), lb=0.01, ub=20
        ) == pytest.approx(3)


def test_a_sphere_has_a_radius():
    radius = conjugo.Conjugate("von-mises-fisher", coordinates=3).radius(([0, 0, 1], 10), 0.9)
    assert np.expm1(10 * (np.cos(radius) - 1)) / np.expm1(-20) == pytest.approx(0.9)


FAMILIES = [
    conjugo.OwnFamily(h=["sinh(x)", "cosh(x)"], f=["-sinh(x)", "cosh(x)"], domain=(-inf, inf)),
    {"h": ["sinh(x)", "cosh(x)"], "f": ["-sinh(x)", "cosh(x)"], "domain": ["-inf", "inf"]},
    conjugo.OwnFamily(
        h=lambda x: (np.sinh(x), np.cosh(x)), f=lambda x: np.array([-np.sinh(x), np.cosh(x)]), domain=(-inf, inf)
    ),
    conjugo.OwnFamily(h=lambda x: (sinh(x), cosh(x)), f=lambda x: (-sinh(x), cosh(x)), domain=(-inf, inf)),
]


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("family", FAMILIES)
def test_an_own_family_is_the_built_in_one(family):
    rows = {"g": [1, 1, 2], "x": [0.3, 0.9, -0.4]}
    options = dict(by="g", value="x", precision=4, prior="centre=0,strength=2", columns="estimate,sd,lower", threads=2)
    found, expected = (conjugo.update(rows, family=one, **options) for one in (family, "hyperbola"))
    assert_allclose(list(found.groups.values()), list(expected.groups.values()), 1e-7)
    again = conjugo.update(rows, family=family, **options | {"prior": found.model})
    assert_allclose(again.groups["lower"], found.groups["lower"])


def test_an_error_in_a_callable_comes_back_as_it_was():
    class MineError(Exception):
        pass

    def failing(x):
        raise MineError

    with pytest.raises(MineError):
        conjugo.update(
            {"x": [1]},
            family={"h": failing, "f": failing, "domain": (0, 2)},
            value="x",
            precision=1,
            prior="centre=1,strength=1",
        )
    assert kagan.adm(lambda x: 3 * x - exp(x), "normal").mean == pytest.approx(log(3))  # though exp overflows
    with pytest.raises(ValueError, match="must each give 2 values"):
        conjugo.Conjugate(conjugo.OwnFamily(h=abs, f=abs, domain=(0, 1))).h(0.5)
    with pytest.raises(ValueError, match="result is needed"):
        kagan.adm(lambda x: None)


def test_projected_scores_are_statsmodels_glm():
    random = np.random.default_rng(1)
    x = random.normal(size=(60, 2))
    y = random.poisson(np.exp(1 + x @ [0.4, -0.2]))
    design = sm.add_constant(x)
    theirs = sm.GLM(y, design, sm.families.Poisson()).fit(cov_type="HC0", tol=1e-13)

    def mean(theta, row):
        return np.exp(design[row] @ theta)

    for ours in (
        kagan.quasi_likelihood(y, np.asfortranarray(x), link="log", variance="x"),
        kagan.solve_projected_score(kagan.MomentModel(mean, mean, by_row=True), y, [1, 0, 0]),
    ):
        assert_allclose([ours.estimate, ours.sandwich_errors], [theirs.params, theirs.bse], 1e-6)


def test_information_is_the_textbooks():
    gamma = kagan.SamplingModel(law="Gamma", fixed={"rate": 1})
    full = special.polygamma(1, 3)
    assert kagan.fisher_information(gamma, 3).item() == pytest.approx(full)
    projected = kagan.projected_score(kagan.moments_under(gamma, ["x"]), 3).information
    assert kagan.efficiency(projected, full).item() == pytest.approx(1 / (3 * full))
    normal = kagan.SamplingModel(lambda x, theta: -((x - theta[0]) ** 2) / 2)
    assert kagan.information_of_statistic(normal, 0, lambda x: x > 0).item() == pytest.approx(2 / np.pi)
    assert kagan.information_of_sum(kagan.SamplingModel(law="Poisson"), 2, 3).item() == pytest.approx(1.5)
    assert kagan.cramer_rao_bound([[2, 0], [0, 4]], 10, [[1, 1]]).item() == pytest.approx(0.075)
    assert np.ravel(kagan.linear_information([[1]], lambda t: t**2, 2)) == pytest.approx((1 / 4, 1 / 2, 3 / 4))
    assert kagan.perturbation("-x^2 / 2", 0.25).exact == pytest.approx(0.8)
    family = kagan.least_favourable(kagan.MomentModel(lambda t: t, lambda t: t), [1, 2])
    assert (family.natural(3).item(), family.cumulant(3)) == pytest.approx((log(3), 2))


def test_pearson_laws_and_hierarchies():
    assert kagan.pearson_law(0, 1, 1, 4.5).law.ppf(0.9) == pytest.approx(stats.pearson3(1).ppf(0.9))
    assert kagan.adm(stats.beta(3, 5).logpdf, "beta", range=(0, 1)).law.cdf(0.3) == pytest.approx(
        stats.beta(3, 5).cdf(0.3)
    )
    closed = kagan.closed_poisson_family("2 * log(x) - 2 * x", 3, [4, 7])
    assert (closed.moment(2), closed.log_density(1)) == pytest.approx(
        (14 * 15 / 64, stats.gamma(14, scale=1 / 8).logpdf(1))
    )
    means = kagan.tower("-x^2 / 2", lambda t, e: -((t - e) ** 2) / 2, lambda t, e: -((1.5 - t - e) ** 2) / 2)
    assert means == pytest.approx((0.5, 0.375, 0.5))
    fit = conjugo.fit({"y": [3, 0, 11, 5, 2]}, family="poisson", value="y")
    expected = np.average(
        [node["centre"] for node in fit.model.nodes], weights=[node["weight"] for node in fit.model.nodes]
    )
    assert kagan.posterior_mean(fit, lambda node: node["centre"]) == pytest.approx(expected)


def test_laws_hold_beyond_the_ranges_of_the_vector_functions():
    for law in (laws.Poisson(1.5), laws.NegativeBinomial(1.5, 2.5), laws.HyperbolicSecantMean(1.5, 2.5)):
        assert_allclose(law.cdf([-1e300, 1e160, 1e300]), [0, 1, 1], atol=1e-15)
    circle = laws.VonMises(1.5, 2.5)
    assert_allclose(circle.logpdf(1e22), circle.logpdf(np.remainder(1e22, 2 * np.pi)))
    assert list(laws.HyperbolaPredictive(1.5, 2.5, 3.5).pdf([-4e4, 4e4])) == [0, 0]


@pytest.mark.parametrize(
    ("name", "parameters"),
    [
        *(
            (f"{law}Mean", (centre, strength))
            for law in ("InverseGaussian", "Tweedie")
            for centre in (1e-3, 40)
            for strength in (0.02, 3, 1e7)
        ),
        *(("HyperbolicSecantMean", (centre, strength)) for centre in (-30, 0, 2) for strength in (0.02, 3, 1e7)),
        *(("PearsonIV", (m, 3, 1, 2)) for m in (1.01, 8)),
        *(
            (f"{law}Predictive", (0.7, strength, 2.5))
            for law in ("InverseGaussian", "Tweedie", "VonMises", "Axial", "Hyperbola", "Harmonic")
            for strength in (0.5, 20)
        ),
    ],
)
def test_draws_by_rejection_follow_the_tails_by_quadrature(name, parameters):
    law = getattr(laws, name)(*parameters)
    cuts = np.unique(law.ppf([0.002, 0.02, 0.1, 0.3, 0.5, 0.7, 0.9, 0.98, 0.998]))
    counts = np.bincount(np.searchsorted(cuts, law.rvs(50_000, 1)), minlength=len(cuts) + 1)
    assert stats.chisquare(counts, 50_000 * np.diff([0, *law.cdf(cuts), 1])).pvalue > 1e-4


@pytest.mark.parametrize("dimension", [1, 2, 40])
@pytest.mark.parametrize("kappa", [0.01, 3, 1e6])
def test_a_hyperboloids_draws_lie_at_the_right_distances(dimension, kappa):
    points = laws.Hyperboloid(np.zeros(dimension), kappa).rvs(20_000, 1)
    distances = np.arcsinh(np.linalg.norm(points, axis=1))
    grid = np.linspace(0, 2 * distances.max(), 200_001)[1:]
    logs = (dimension - 1) * np.log(np.sinh(grid)) - 2 * kappa * np.sinh(grid / 2) ** 2
    masses = np.cumsum(np.exp(logs - logs.max()))
    assert stats.kstest(distances, lambda r: np.interp(r, grid, masses / masses[-1])).pvalue > 1e-3


@pytest.mark.parametrize(
    ("family", "options"),
    [("poisson", {}), ("gamma", {}), ("normal", {}), ("von-mises", {"units": "radians", "base": "volume"})],
)
def test_the_risks_of_many_groups_are_those_of_each_alone(family, options):
    random = np.random.default_rng(1)
    rows = {"g": np.arange(6000), "x": random.integers(1, 6, 6000), "e": random.uniform(1, 9, 6000)}
    options = dict(family=family, by="g", value="x", precision="e", prior="centre=2,strength=3", **options)
    many = conjugo.risk(rows, **options).table
    few = conjugo.risk({name: cells[:40] for name, cells in rows.items()}, **options).table  # too few to interpolate
    for name in ("estimate", "risk", "mode_risk", "gap"):
        assert many[name][: len(few[name])] == pytest.approx(few[name], rel=1e-7, abs=1e-12), name


@pytest.mark.parametrize(
    "family", ["poisson", "binomial", "gamma", "normal", "tweedie", "harmonic", "inverse-gaussian"]
)
def test_the_shortest_intervals_of_many_groups_are_those_of_each_alone(family):
    random = np.random.default_rng(2)
    sizes = np.ceil(random.lognormal(2, 1.5, 9000))
    values = random.binomial(sizes.astype(int), 0.3) if family in ("poisson", "binomial") else random.gamma(3, 1, 9000)
    rows = {"g": np.arange(9000), "x": values, "n": sizes, "w": random.uniform(0.5, 1, 9000)}
    options = dict(family=family, by="g", value="x", precision="n", weight="w", prior="centre=0.4,strength=2")
    many = conjugo.update(rows, interval="highest-density", **options).groups
    few = conjugo.update({name: cells[:500] for name, cells in rows.items()}, interval="highest-density", **options)
    for end in ("lower", "upper"):  # too few for a table
        assert_allclose(many[end][:500], few.groups[end], rtol=1e-8, atol=1e-12)

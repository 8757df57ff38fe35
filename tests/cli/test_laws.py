"""`conjugo law`, against SciPy, mpmath's values and quadrature."""

import mpmath as mp
import numpy as np
import polars as pl
import pytest
from command import ROOT, refused, run, table, theory_cases
from pytest import approx
from scipy import integrate, optimize, special, stats

from laws import arguments, draws, fitted, law

PEERS = [
    ("Normal", dict(mean=3, sd=0.5), stats.norm(3, 0.5)),
    ("Gamma", dict(shape=0.3, rate=2), stats.gamma(0.3, scale=0.5)),
    ("Gamma", dict(shape=800, rate=2), stats.gamma(800, scale=0.5)),
    ("InverseGamma", dict(shape=5.5, scale=2), stats.invgamma(5.5, scale=2)),
    ("Beta", dict(a=0.7, b=40), stats.beta(0.7, 40)),
    ("BetaPrime", dict(a=2.5, b=6, scale=3), stats.betaprime(2.5, 6, scale=3)),
    ("StudentT", dict(df=6.5, mean=1, scale=2), stats.t(6.5, 1, 2)),
    ("InverseGaussian", dict(mean=2, shape=5), stats.invgauss(0.4, scale=5)),
    ("HyperbolicSecant", dict(mean=0, precision=1), stats.hypsecant(0, 2 / np.pi)),
    ("PearsonIII", dict(shape=4, location=1, scale=-0.5), stats.pearson3(-1, -1, 1)),
    ("Poisson", dict(mean=4.2), stats.poisson(4.2)),
    ("Poisson", dict(mean=700), stats.poisson(700)),
    ("Binomial", dict(trials=30, p=0.8), stats.binom(30, 0.8)),
    ("Binomial", dict(trials=900, p=0.3), stats.binom(900, 0.3)),
    ("NegativeBinomial", dict(mean=12, shape=0.8), stats.nbinom(0.8, 0.8 / 12.8)),
    ("BetaBinomial", dict(trials=25, a=0.6, b=0.9), stats.betabinom(25, 0.6, 0.9)),
    ("BetaNegativeBinomial", dict(size=3, a=5, b=12), stats.betanbinom(3, 12, 5)),
]
with_peers = pytest.mark.parametrize("name, parameters, peer", PEERS, ids=[case[0] for case in PEERS])


@pytest.mark.filterwarnings("ignore:overflow")
@with_peers
def test_functions_match_scipy(name, parameters, peer):
    p = np.array([1e-4, 0.03, 0.5, 0.77, 0.9999])
    found = law(name, parameters, "ppf,isf", p)
    assert (found["ppf"], found["isf"]) == (
        approx(peer.ppf(p), rel=1e-9, abs=1e-14),
        approx(peer.isf(p), rel=1e-9, abs=1e-14),
    )
    x = np.array([*peer.ppf(p), -1e3, 2.5, np.inf])
    found = law(name, parameters, "pdf,cdf,sf", x)
    density = peer.pmf if hasattr(peer, "pmf") else peer.pdf
    assert found["pdf"] == approx([*density(x[:-1]), 0], rel=1e-10, abs=1e-300)
    x[-2] = np.floor(x[-2]) if hasattr(peer, "pmf") else x[-2]
    assert (found["cdf"], found["sf"]) == (
        approx(peer.cdf(x), rel=1e-9, abs=1e-300),
        approx(peer.sf(x), rel=1e-9, abs=1e-14),
    )
    found = law(name, parameters, "mean,var,skewness,kurtosis,entropy")
    entropy = special.entr(peer.pmf(np.arange(5000))).sum() if hasattr(peer, "pmf") else peer.entropy()
    assert np.ravel(list(found.values())) == approx(
        [*peer.stats("mvs"), peer.stats("k") + 3, entropy], rel=1e-7, abs=1e-10
    )


@with_peers
def test_draws_follow_the_law_and_the_fit_is_the_likeliest(name, parameters, peer):
    x = draws(name, parameters)
    cuts = np.unique(peer.ppf(np.linspace(0.02, 0.9, 15)))
    counts = np.bincount(np.searchsorted(cuts, x), minlength=len(cuts) + 1)
    assert stats.chisquare(counts, len(x) * np.diff([0, *peer.cdf(cuts), 1])).pvalue > 1e-4
    check_fit(name, parameters, x[:1500])


def check_fit(name, parameters, x):
    given = ("trials", "size", *(("precision",) if name.endswith("Predictive") else ()))
    fixed = {key: value for key, value in parameters.items() if key in given}
    best = fitted(name, x, **fixed)

    def likelihood(at):
        return table(*arguments(name, at), "x.csv", "--value", "column_0", "--functions", "logpdf")["logpdf"].sum()

    top = likelihood(best)
    assert top >= likelihood(parameters)
    for key in best.keys() - fixed.keys():
        assert max(likelihood(best | {key: best[key] * factor + 1e-7}) for factor in (1 - 1e-4, 1 + 1e-4)) < top


def secant(x, mean, tau):
    carrier = tau * 2 ** (tau - 2) * abs(special.gamma(tau * (1 + 1j * x) / 2)) ** 2 / (np.pi * special.gamma(tau))
    return carrier * np.exp(tau * (x * np.arctan(mean) - np.log1p(mean**2) / 2))


def tweedie(x, mean, tau):
    return 2 * tau * special.i1(4 * tau * x**0.5) / x**0.5 * np.exp(-2 * tau * (x / mean**0.5 + mean**0.5))


def mixed(sampling, prior, low, high):
    """The density of a new value."""
    mass = integrate.quad(prior, low, high, epsabs=0)[0]
    return lambda x: integrate.quad(lambda m: sampling(x, m) * prior(m), low, high, epsabs=0)[0] / mass


def hyperbola(x, mu, kappa):
    return np.exp(-kappa * np.cosh(x - mu)) / (2 * special.k0(kappa))


def tweedie_mean(m):
    return m**-1.5 * np.exp(-12 / m**0.5 - 8 * m**0.5)


def inverse_gaussian_mean(m):
    return m**-3 * np.exp(-6 / m**2 + 8 / m)


def secant_mean(m):
    return (1 + m * m) ** -4 * np.exp(3 * np.arctan(m))


# Each with a density that need not be normalised, and a range that holds its mass.
OTHERS = [
    ("VonMises", dict(mu=3, kappa=2), lambda x: np.exp(2 * np.cos(x - 3)), 3 - np.pi, 3 + np.pi),
    ("Axial", dict(mu=1, kappa=0.7), lambda x: np.exp(0.7 * np.cos(2 * x - 2)), 1 - np.pi / 2, 1 + np.pi / 2),
    ("Hyperbola", dict(mu=-2, kappa=0.3), lambda x: hyperbola(x, -2, 0.3), -10, 6),
    ("Harmonic", dict(scale=3, kappa=2), stats.geninvgauss(0, 2, scale=3).pdf, 0, 200),
    ("HyperbolicSecant", dict(mean=0.8, precision=2.5), lambda x: secant(x, 0.8, 2.5), -12, 30),
    ("InverseGaussianMean", dict(centre=1.5, strength=8), inverse_gaussian_mean, 0, np.inf),
    ("TweedieMean", dict(centre=1.5, strength=4), tweedie_mean, 0, 100),
    ("HyperbolicSecantMean", dict(centre=0.5, strength=6), secant_mean, -np.inf, np.inf),
    ("PearsonIV", dict(m=4, nu=-3, location=1, scale=2), lambda x: secant_mean((x - 1) / 2), -np.inf, np.inf),
    (
        "HyperbolaPredictive",
        dict(centre=1, strength=2, precision=3),
        mixed(lambda x, m: hyperbola(x, m, 3), lambda m: hyperbola(m, 1, 2), -5, 7),
        -6,
        8,
    ),
    (
        "VonMisesPredictive",
        dict(centre=1, strength=2, precision=3),
        lambda x: special.i0(abs(2 + 3 * np.exp(1j * (x - 1)))),
        1 - np.pi,
        1 + np.pi,
    ),
    (
        "InverseGaussianPredictive",
        dict(centre=1.5, strength=8, precision=3),
        mixed(lambda x, m: x**-1.5 * np.exp(-1.5 * (x - m) ** 2 / (x * m * m)), inverse_gaussian_mean, 0, np.inf),
        0,
        np.inf,
    ),
]


@pytest.mark.parametrize("name, parameters, density, low, high", OTHERS, ids=[case[0] for case in OTHERS])
def test_laws_that_scipy_lacks(name, parameters, density, low, high):
    x = law(name, parameters, "ppf", [0.01, 0.3, 0.95])["ppf"]
    parts = [
        integrate.quad(density, a, b, epsabs=0, epsrel=1e-10)[0] for a, b in zip([low, *x], [*x, high], strict=True)
    ]
    assert np.cumsum(parts)[:3] / sum(parts) == approx([0.01, 0.3, 0.95], rel=1e-7)
    found = law(name, parameters, "pdf,cdf,mean", x)
    assert (found["pdf"], found["cdf"]) == (
        approx([density(at) / sum(parts) for at in x], rel=1e-7),
        approx([0.01, 0.3, 0.95], rel=1e-10),
    )
    mean = sum(integrate.quad(lambda t: t * density(t), a, b, epsabs=0)[0] for a, b in ((low, x[1]), (x[1], high)))
    assert found["mean"][0] == approx(mean / sum(parts), rel=1e-6)
    sample = draws(name, parameters)
    assert (
        stats.chisquare(np.bincount(np.searchsorted(x, sample)), 20_000 * np.diff([0, 0.01, 0.3, 0.95, 1])).pvalue
        > 1e-4
    )
    check_fit(name, parameters, sample[:1500])


def test_the_tweedie_law_has_an_atom_at_zero():
    parameters, atom = dict(mean=1.5, precision=0.7), np.exp(-1.4 * 1.5**0.5)
    found = law("Tweedie", parameters, "pdf,cdf", [0, 2])
    assert found["pdf"] == approx([atom, tweedie(2, 1.5, 0.7)], rel=1e-12)
    assert found["cdf"] == approx([atom, atom + integrate.quad(tweedie, 0, 2, (1.5, 0.7))[0]], rel=1e-10)
    assert law("Tweedie", parameters, "ppf", [atom / 2, found["cdf"][1]])["ppf"] == approx([0, 2], rel=1e-10)
    x = draws("Tweedie", parameters)
    assert (np.mean(x == 0), np.mean(x <= 2)) == approx(tuple(found["cdf"]), abs=0.012)
    check_fit("Tweedie", parameters, x[:1500])
    new = law("TweediePredictive", dict(centre=1.5, strength=4, precision=0.7), "pdf,mean", [2])
    assert (new["pdf"][0], new["mean"][0]) == approx(
        (mixed(lambda t, m: tweedie(t, m, 0.7), tweedie_mean, 0, 100)(2), 1.5), rel=1e-8
    )


def test_long_tails_of_beta_mixtures():
    k = np.array([4500, 9000, 14_000])
    found = law("BetaBinomial", dict(trials=20_000, a=30, b=40), "cdf,sf", k)
    terms = stats.betabinom.pmf(np.arange(20_001), 20_000, 30, 40)
    assert (found["cdf"], found["sf"]) == (
        approx(np.cumsum(terms)[k], rel=1e-8),
        approx(np.cumsum(terms[::-1])[::-1][k + 1], rel=1e-8),
    )
    heavy = law("BetaNegativeBinomial", dict(size=1, a=1, b=0.5), "sf,var", [1e9])
    assert (heavy["sf"][0], heavy["var"][0]) == (approx(float(mp.beta(10**9 + 2, 0.5) / 2), rel=1e-9), np.inf)


def test_tails_that_underflow_keep_their_logs():
    assert law("Normal", dict(mean=0, sd=1), "logsf", [50, -7])["logsf"] == approx(
        stats.norm.logsf([50, -7]), rel=1e-11
    )
    found = law("Gamma", dict(shape=400, rate=1), "logcdf", [3])["logcdf"][0]
    assert found == approx(float(mp.log(mp.gammainc(400, 0, 3, regularized=True))), rel=1e-12)
    found = law("InverseGaussian", dict(mean=1, shape=1e-6), "sf", [1e7])["sf"][0]
    root = mp.sqrt(mp.mpf(1e-13))
    with mp.workdps(50):
        assert found == approx(
            float(mp.ncdf(-root * (10**7 - 1)) - mp.exp(mp.mpf(2e-6)) * mp.ncdf(-root * (10**7 + 1))), rel=1e-9, abs=0
        )


def test_parameters_come_from_columns_and_one_level_from_a_table():
    random = np.random.default_rng(1)
    a, b = random.lognormal(1, 2, (2, 30_000))
    pl.DataFrame({"a": a, "b": b}).write_csv("p.csv")
    for name, parameters, peer in (
        ("Gamma", "shape=a,rate=b", stats.gamma(a, scale=1 / b)),
        ("Beta", "a=a,b=b", stats.beta(a, b)),
    ):
        found = table("law", name, "p.csv", "--parameters", parameters, "--at", 0.025, "--functions", "ppf,isf")
        for function in ("ppf", "isf"):
            np.testing.assert_allclose(found[function], getattr(peer, function)(0.025), rtol=1e-8, atol=1e-200)


def test_draws_depend_on_the_seed_alone():
    def drawn(*flags):
        return run(*arguments("Gamma", dict(shape=2, rate=1)), "--draws", 50_000, *flags).stdout

    assert drawn("--threads", 1) == drawn("--threads", 2) != drawn("--seed", 2)


VECTORS = [
    ("Dirichlet", dict(alpha=[0.5, 2, 7]), stats.dirichlet([0.5, 2, 7])),
    ("Multinomial", dict(trials=12, p=[0.1, 0.6, 0.3]), stats.multinomial(12, [0.1, 0.6, 0.3])),
    ("DirichletMultinomial", dict(trials=12, alpha=[0.5, 2, 7]), stats.dirichlet_multinomial([0.5, 2, 7], 12)),
    ("VonMisesFisher", dict(mu=[0.6, 0, 0.8], kappa=3), stats.vonmises_fisher([0.6, 0, 0.8], 3)),
    ("VonMisesFisher", dict(mu=[0.5] * 4, kappa=9), stats.vonmises_fisher([0.5] * 4, 9)),
    ("Hyperboloid", dict(mu=[0.6, -1], kappa=5), None),
    ("VonMisesFisherPredictive", dict(centre=[0.6, 0, 0.8], strength=3, precision=5), None),
    ("HyperboloidPredictive", dict(centre=[0.6, -1], strength=9, precision=7), None),
]


@pytest.mark.parametrize("name, parameters, peer", VECTORS, ids=[case[0] for case in VECTORS])
def test_laws_of_vectors(name, parameters, peer):
    x = draws(name, parameters, 100_000)
    fit = fitted(name, x[:20_000], **{key: parameters[key] for key in ("trials", "precision") if key in parameters})
    assert list(fit.values()) == approx(
        np.concatenate([np.ravel(value) for value in parameters.values()]), rel=0.08, abs=0.03
    )
    logpdf = table(
        *arguments(name, parameters), "x.csv", "--value", ",".join(f"column_{j}" for j in range(x.shape[1]))
    )["logpdf"]
    if peer is not None:
        density = peer.logpmf if hasattr(peer, "logpmf") else peer.logpdf
        assert logpdf[:50] == approx([float(density(row)) for row in x[:50]], rel=1e-10, abs=1e-12)
    found = np.ravel(list(law(name, parameters, "mean,var,entropy").values()))
    assert found[:-1] == approx([*x.mean(0), *x.var(0)], rel=0.025, abs=0.008 * np.abs(x).mean())
    assert found[-1] == approx(-logpdf.mean(), abs=4 * logpdf.std() / 20_000**0.5)


def test_normalisers_in_five_dimensions():
    case = theory_cases("normalisers_")["normalisers_higher_dimension"]
    for j, kappa in enumerate(case["inputs"]["delta"]):
        for space, name, centre in (
            ("sphere", "VonMisesFisher", np.eye(6)[0]),
            ("hyperboloid", "Hyperboloid", np.zeros(5)),
        ):
            found = law(name, dict(mu=centre, kappa=kappa), "logpdf,entropy", [centre])
            log_z, deviance = (case["expected"][f"{space}_{key}"][j] for key in ("log_Z", "mean_d"))
            assert -found["logpdf"][0] == approx(log_z, rel=case["rtol"], abs=0)
            assert found["entropy"][0] == approx(log_z + kappa * deviance, rel=case["rtol"], abs=0)


def test_a_fit_holds_what_is_fixed_and_skips_what_is_missing():
    x = stats.gamma(3, scale=2).rvs(200, random_state=1)
    shape = optimize.brentq(lambda a: special.digamma(a) - np.log(0.4 * x).mean(), 0.1, 50)
    assert fitted("Gamma", x, rate=0.4) == approx(dict(shape=shape, rate=0.4), rel=1e-7)
    assert fitted("StudentT", stats.uniform.rvs(size=300, random_state=1))["df"] == np.inf
    assert table("law", "Poisson", "-", "--value", "y", "--fit", input=b"y,z\n1,0\nNA,0\n4,0\n")["mean"] == 2.5


@pytest.mark.parametrize(
    "flags, words",
    [
        ("Gama --parameters shape=1,rate=1", "Did you mean 'Gamma'?"),
        ("Gamma --parameters shape=1", "needs --parameters shape=...,rate=..."),
        ("Gamma --parameters shape=-1,rate=1", "shape is -1, and it must be above 0"),
        ("Gamma --parameters shape=1,rate=1 --functions cdf", "needs points"),
        ("Gamma --at 1,0,2 --fit", "row 2, value 0"),
        ("Binomial --at 1,2 --fit", "needs its trials"),
        ("Binomial --at 1,5 --parameters trials=4 --fit", "row 2, value 5"),
        ("Multinomial --parameters trials=3,p=0.5:0.6", "add up to 1"),
        ("Dirichlet --parameters alpha=1:2 --at 0.5:0.5 --functions cdf", "no tails"),
        ("Dirichlet --parameters alpha=1:2 --at 0.5:0.2:0.3", "must have 2 to a row"),
        ("StudentT --at 2,2,2 --fit", "do not vary"),
    ],
)
def test_refusals(flags, words):
    assert words in refused("law", *flags.split())


def test_the_docs_list_every_law():
    page = (ROOT / "docs/laws.md").read_text()
    assert [name for name in table("laws")["law"] if f"`{name}`" not in page] == []

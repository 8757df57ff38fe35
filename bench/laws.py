"""Times the laws beside SciPy, and quasi-likelihood beside statsmodels. bench/run.py prints the tables."""

from __future__ import annotations

import subprocess
import time
import timeit
import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from statistics import median
from typing import Any

import conjugo
import numpy as np
import statsmodels.api as sm
from numpy.typing import NDArray
from scipy import stats

Array = NDArray[Any]
Timer = Callable[[str, str, list[Any]], tuple[float, float]]  # from a law, a function and arrays, to seconds and a mean
MILLION = 1_000_000
FUNCTIONS = ("logpdf", "cdf", "ppf", "rvs", "fit")
LONGEST = 0.4  # seconds; a slower peer is timed on a part of the elements, and its time scaled up
POINT = np.array([0.48, 0.64, 0.6])


@dataclass
class Law:
    name: str
    peer: Any
    ours: Callable[[Array, Array], list[Any]]  # the parameters, from two columns of positive numbers
    theirs: Callable[[Array, Array], list[Any]]
    fixed: dict[str, float] | None = field(default_factory=dict)  # for SciPy's fit; None if it has none
    shared: bool = False  # SciPy takes only one set of parameters


LAWS = [
    Law("Normal", stats.norm, lambda a, b: [a, b], lambda a, b: [a, b]),
    Law("Gamma", stats.gamma, lambda a, b: [a, b], lambda a, b: [a, 0, 1 / b], {"floc": 0}),
    Law("InverseGamma", stats.invgamma, lambda a, b: [a + 2, b], lambda a, b: [a + 2, 0, b], {"floc": 0}),
    Law("Beta", stats.beta, lambda a, b: [a, b], lambda a, b: [a, b], {"floc": 0, "fscale": 1}),
    Law("BetaPrime", stats.betaprime, lambda a, b: [a, b + 2, 1], lambda a, b: [a, b + 2], {"floc": 0}),
    Law("StudentT", stats.t, lambda a, b: [a + 2, 1, b], lambda a, b: [a + 2, 1, b]),
    Law("InverseGaussian", stats.invgauss, lambda a, b: [a, b], lambda a, b: [a / b, 0, b], {"floc": 0}),
    Law("VonMises", stats.vonmises, lambda a, b: [0, a], lambda a, b: [a], {"fscale": 1}),
    Law("Harmonic", stats.geninvgauss, lambda a, b: [b, a], lambda a, b: [0, a, 0, b], {"fp": 0, "floc": 0}),
    Law(
        "Pearson",
        stats.pearson3,
        lambda a, b: [b, 1, 2 / np.sqrt(a + 2), 3 + 6 / (a + 2)],
        lambda a, b: [2 / np.sqrt(a + 2), b],
        None,
    ),
    Law("Poisson", stats.poisson, lambda a, b: [a], lambda a, b: [a], None),
    Law(
        "Binomial",
        stats.binom,
        lambda a, b: [np.ceil(5 * a), 1 / (1 + b)],
        lambda a, b: [np.ceil(5 * a).astype(int), 1 / (1 + b)],
        None,
    ),
    Law("NegativeBinomial", stats.nbinom, lambda a, b: [a, b], lambda a, b: [b, b / (a + b)], None),
    Law("BetaBinomial", stats.betabinom, lambda a, b: [40, a, b], lambda a, b: [40, a, b], None),
    Law("BetaNegativeBinomial", stats.betanbinom, lambda a, b: [3, a, b + 3], lambda a, b: [3, b + 3, a], None),
    Law("Dirichlet", stats.dirichlet, lambda a, b: [[9 * POINT]], lambda a, b: [9 * POINT], None, True),
    Law("Multinomial", stats.multinomial, lambda a, b: [30, [POINT**2]], lambda a, b: [30, POINT**2], None, True),
    Law(
        "DirichletMultinomial",
        stats.dirichlet_multinomial,
        lambda a, b: [30, [9 * POINT]],
        lambda a, b: [9 * POINT, 30],
        None,
        True,
    ),
    Law("VonMisesFisher", stats.vonmises_fisher, lambda a, b: [[POINT], 7], lambda a, b: [POINT, 7], {}, True),
]


def columns(count: int) -> tuple[Array, Array]:
    random = np.random.default_rng(7)
    return random.lognormal(1.5, 0.8, count), random.lognormal(1.5, 0.8, count)


def repeats_for(arrays: list[Any]) -> int:
    return 5 if max(np.size(array) for array in arrays) > 1000 else 200


def in_process(program: list[str], folder: Path, name: str, function: str, arrays: list[Any]) -> tuple[float, float]:
    names = []
    for j, cells in enumerate(np.atleast_1d(np.asarray(array, float)) for array in arrays):
        cells.tofile(folder / str(j))
        names.append(f"{folder / str(j)}:{cells.shape[1] if cells.ndim == 2 else 1}")
    command = [*program, name, function, str(repeats_for(arrays)), *names]
    *seconds, mean = map(float, subprocess.check_output(command).split())
    return median(seconds), mean


def in_python(name: str, function: str, arrays: list[Any]) -> tuple[float, float]:
    x, *parameters = (np.asarray(array, float) for array in arrays)
    parameters = [cells[0] if cells.shape == (1, len(POINT)) else cells for cells in parameters]
    link, _, variance = name.partition(":")
    law: Any = None if function == "quasi" else getattr(conjugo.laws, name)
    calls: dict[str, Callable[[], Any]] = {
        "quasi": lambda: conjugo.kagan.quasi_likelihood(x, parameters[0], link, variance).estimate,
        "fit": lambda: law.fit(x)[0],
        "rvs": lambda: law(*parameters).rvs(len(x), 1),
    }
    call = calls.get(function, lambda: getattr(law(*parameters), function)(x))
    return median(timeit.repeat(call, number=1, repeat=repeats_for(arrays))), float(np.mean(call()))


def interfaces(folder: Path) -> dict[str, Timer]:
    return {
        "C++": partial(in_process, ["conjugo_bench_laws"], folder),
        "Python": in_python,
        "R": partial(in_process, ["Rscript", str(Path(__file__).with_name("laws.R"))], folder),
    }


def time_peer(prepare: Callable[[int], Callable[[], Any]], count: int) -> float:
    size = min(count, 30)
    while True:
        call = prepare(size)
        seconds: list[float] = []
        while len(seconds) < (3 if size > 10 else 50) and sum(seconds) < LONGEST:
            start = time.perf_counter()
            call()
            seconds.append(time.perf_counter() - start)
        if size == count or min(seconds) > LONGEST / 3:
            return median(seconds) * count / size
        size = min(count, size * 6)


def sample(law: Law, a: Array, b: Array, count: int) -> Array:
    source = stats.multinomial(30, POINT**2) if law.name == "DirichletMultinomial" else None
    if law.name == "Harmonic":  # SciPy draws these too slowly
        return np.asarray(b * np.exp(np.random.default_rng(1).normal(0, 1 / np.sqrt(a + 0.5), count)))
    return np.asarray(source.rvs(count, 1) if source else law.peer.rvs(*law.theirs(a, b), size=count, random_state=1))


def ratio(
    time_ours: Timer, law: Law, function: str, count: int, level: float | None = None
) -> tuple[float, float] | None:
    """Our seconds and SciPy's, if SciPy has the function."""
    method = "logpmf" if function == "logpdf" and hasattr(law.peer, "logpmf") else function
    if not hasattr(law.peer, method) or (function == "fit" and law.fixed is None) or (law.shared and function == "cdf"):
        return None
    a, b = (np.full(count, 4.5), np.full(count, 3.0)) if function == "fit" else columns(count)
    x = np.random.default_rng(8).uniform(size=count) if function == "ppf" else sample(law, a, b, count)

    def prepare(size: int) -> Callable[[], Any]:
        call, parameters = getattr(law.peer, method), law.theirs(a[:size], b[:size])
        if function == "fit":
            return partial(call, x[:size], **(law.fixed or {}))
        if function == "rvs":
            return partial(call, *parameters, size=size, random_state=np.random.default_rng(1))
        return partial(call, level or (x[:size].T if law.name == "Dirichlet" else x[:size]), *parameters)

    if function in ("logpdf", "cdf", "ppf") and count <= 10:
        ours = time_ours(law.name, function, [level or x, *law.ours(a, b)])[1]
        if not np.isclose(ours, np.mean(prepare(count)()), rtol=1e-6):
            raise SystemExit(f"{law.name} {function}: the two sides disagree")
    return time_ours(law.name, function, [level or x, *law.ours(a, b)])[0], time_peer(prepare, count)


def time_laws(time_ours: Timer, names: list[str]) -> Iterator[str]:
    """A cell is our nanoseconds an element at a million, SciPy's time over ours there, and the same at ten."""
    warnings.simplefilter("ignore")
    for law in LAWS:
        if names and law.name not in names:
            continue
        cells = []
        for function in FUNCTIONS:
            large, small = (ratio(time_ours, law, function, count) for count in (MILLION, 10))
            cells.append(f"{1e3 * large[0]:.3g} ns, {times(large)} ({times(small)})" if large and small else "")
        yield f"| {law.name} | {' | '.join(cells)} |"


def times(seconds: tuple[float, float]) -> str:
    factor = seconds[1] / seconds[0]
    return f"{factor:,.0f}x" if factor >= 10 else f"{factor:.1f}x"


def target_row(job: str, peer: str, seconds: tuple[float, float]) -> str:
    return f"| {job} | {peer} | {1e3 * seconds[0]:.3g} | {1e3 * seconds[1]:,.0f} | {times(seconds)} |"


def time_targets(time_ours: Timer) -> Iterator[str]:
    for law in (law for law in LAWS if law.name in ("Gamma", "Beta", "VonMises")):
        if seconds := ratio(time_ours, law, "ppf", MILLION, 0.975):
            yield target_row(f"{law.name} quantiles at one level", "SciPy", seconds)
    random = np.random.default_rng(9)
    a, b = columns(MILLION)
    us, _ = time_ours("PearsonIV", "ppf", [random.uniform(size=MILLION), 2 + a, b * random.normal(size=MILLION), 0, 1])
    yield f"| Pearson IV quantiles | none | {1e3 * us:,.0f} | | |"
    covariates = random.normal(size=(MILLION, 10))
    predictor = 0.3 + covariates @ np.linspace(-0.3, 0.3, 10)
    for name, family, y in (
        ("log:poisson", sm.families.Poisson(), random.poisson(np.exp(predictor) * random.gamma(4, 1 / 4, MILLION))),
        ("logit:binomial", sm.families.Binomial(), random.binomial(1, 1 / (1 + np.exp(-predictor)))),
    ):
        us, mean = time_ours(name, "quasi", [y, covariates])
        design = sm.add_constant(covariates)
        start = time.perf_counter()
        fit = sm.GLM(y, design, family).fit(scale="X2", cov_type="HC0")
        them = time.perf_counter() - start
        if not np.isclose(mean, fit.params.mean(), rtol=1e-6):
            raise SystemExit(f"{name}: the two sides disagree")
        yield target_row(f"Quasi-likelihood, {name}, 10 covariates", "statsmodels", (us, them))

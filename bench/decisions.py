"""Times thresholds, ranks and borrowing, through the Python package. bench/run.py prints the table."""

from __future__ import annotations

import time
import timeit
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path
from statistics import median
from typing import Any

import conjugo
import jags
import numpy as np
from scipy import special

MILLION = 1_000_000


Call = Callable[[], Any]


def row(job: str, peer: str, ours: Call, theirs: Call | float, less: Call = lambda: None) -> str:
    """The sides take turns, unless the peer's seconds are given. The time of `less` is taken from ours."""
    times: list[list[float]] = [[], []]
    for _ in range(15):
        times[0].append(timeit.timeit(ours, number=1) - timeit.timeit(less, number=1))
        times[1].append(timeit.timeit(theirs, number=1) if callable(theirs) else theirs)
    us, them = map(median, times)
    return f"| {job} | {peer} | {1e3 * us:.3g} | {1e3 * them:,.0f} | {them / us:,.2f}x |"


def thresholds() -> Iterator[str]:
    """SciPy is given the posteriors, so the threshold is timed both with the fit and as what it adds to it."""
    random = np.random.default_rng(1)
    for name, most_trials in (("up to 63 trials", 63), ("up to 5,000 trials", 5000)):
        trials = random.integers(6, most_trials + 1, MILLION)
        hits = random.binomial(trials, random.beta(5, 15, MILLION))
        fit = partial(conjugo.fit, {"y": hits, "n": trials}, family="binomial", value="y", trials="n")
        ours = partial(fit, above=0.3, columns="p_above")
        peer = partial(special.betainc, 5.0 + hits, 15.0 + trials - hits, 0.3)
        yield row(f"Thresholds, {name}", "SciPy's `betainc`", ours, peer, partial(fit, columns="n"))
        yield row("The same, with the fit", "SciPy's `betainc`", ours, peer)


def borrowing(folder: Path) -> Iterator[str]:
    """JAGS runs for as long as gives a new trial's rate 10,000 effective draws."""
    random = np.random.default_rng(2)
    for count in (8, 70):
        trials = random.integers(15, 120, count)
        hits = random.binomial(trials, random.beta(4, 16, count))
        pilot = jags.draws(hits, trials, ["new"], 10_000, folder)[0]
        effective = min(pilot.var() / jags.mean_and_error(pilot)[1] ** 2, 10_000)
        start = time.perf_counter()
        jags.draws(hits, trials, ["new"], round(1e8 / effective), folder)
        seconds = time.perf_counter() - start
        ours = partial(conjugo.borrow, {"y": hits, "n": trials}, family="binomial", value="y", trials="n")
        yield row(f"A prior from {count} trials", "JAGS", ours, seconds)


def rows(jobs: Iterable[Any], folder: Path) -> Iterator[str]:
    yield from thresholds()
    for job in (job for job in jobs if job.family != "von-mises"):
        options: Any = {flag: flag for flag in job.columns} | {"family": job.family}
        yield row(
            f"Fit and ranks, {job.name}",
            "the fit alone",
            partial(conjugo.rank, job.columns, **options),
            partial(conjugo.fit, job.columns, **options),
        )
    yield from borrowing(folder)

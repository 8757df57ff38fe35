"""Times conjugo beside its peers, in one run, and prints Markdown tables.

./dev bench [memory] [files] [extensions] [others] [targets] [laws[:C++|Python|R[:NAME,...]]] [small] [decisions]
            [other-laws[:INTERFACE]] [scaling] [summaries] [spark] [sweep[:INTERFACE[:NAME,...]]]
"""

from __future__ import annotations

import os
import subprocess
import sys
import tempfile
import time
import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from statistics import median
from typing import Any

import baseline
import conjugo
import decisions
import jags
import numpy as np
import other_laws
import polars as pl
import summaries
import sweep
from numpy.typing import NDArray
from statsmodels.discrete.discrete_model import NegativeBinomial

import laws

Array = NDArray[Any]
HERE = Path(__file__).parent
MILLION = 1_000_000
PARTS = "memory files scaling extensions others targets laws other-laws small decisions summaries spark sweep"
ROUNDS = 5  # the two sides take turns
REPEATS = 5  # in a turn, in memory
SLOW = 0.5  # seconds; no cache makes a difference to a longer call, so it is not repeated


@dataclass
class MemoryJob:
    name: str
    family: str
    columns: dict[str, Array]  # by flag
    peer: Callable[[], baseline.Fit]
    method: str = "bayes"


def poisson_job(name: str, groups: int, shape: float, fractional: bool = False, method: str = "bayes") -> MemoryJob:
    random = np.random.default_rng(1)
    exposure = random.lognormal(1.5, 0.7, groups)
    counts = random.poisson(exposure * random.gamma(shape, 1 / shape, groups))
    columns = {"value": counts, "exposure": exposure}
    if fractional:
        columns["weight"] = random.uniform(0.9, 1.1, groups)
    peer = partial(baseline.gamma_poisson, counts, exposure, dedupe=not fractional)
    return MemoryJob(name, "poisson", columns, peer, method)


def binomial_job(name: str, groups: int, most_trials: int, size: float = 20, fractional: bool = False) -> MemoryJob:
    random = np.random.default_rng(2)
    trials = random.integers(6, most_trials + 1, groups)
    successes = random.binomial(trials, random.beta(size / 4, 3 * size / 4, groups))
    columns = {"value": successes, "trials": trials}
    if fractional:
        columns["weight"] = random.uniform(0.9, 1.1, groups)
    return MemoryJob(
        name, "binomial", columns, partial(baseline.beta_binomial, successes, trials, dedupe=not fractional)
    )


def normal_job(name: str, groups: int, spread: float) -> MemoryJob:
    random = np.random.default_rng(3)
    se = random.uniform(0.5, 2, groups)
    values = random.normal(10, np.hypot(spread, se))
    return MemoryJob(name, "normal", {"value": values, "se": se}, partial(baseline.normal, values, se))


def von_mises_job(name: str, groups: int, strength: float) -> MemoryJob:
    random = np.random.default_rng(4)
    sizes = random.integers(2, 9, groups)
    group = np.repeat(np.arange(groups), sizes)
    angles = random.vonmises(random.vonmises(3, strength, groups)[group], 2)
    cosines, sines = (np.bincount(group, part(angles)) for part in (np.cos, np.sin))
    return MemoryJob(
        name, "von-mises", {"value": angles, "by": group}, partial(baseline.von_mises, cosines, sines, sizes)
    )


def target_jobs() -> Iterator[MemoryJob]:
    yield poisson_job("Poisson", MILLION, 3)
    yield binomial_job("binomial", MILLION, 63)
    yield normal_job("normal", MILLION, 1)
    yield von_mises_job("von Mises", MILLION, 4)


def with_covariate(job: MemoryJob, peer: Callable[..., baseline.Fit], size: str) -> MemoryJob:
    """The baseline has no covariates, so it is spared their cost."""
    covariate = np.random.default_rng(6).normal(size=MILLION) + 0.3 * job.columns["value"] / job.columns[size]
    slower = partial(peer, job.columns["value"], job.columns[size], dedupe=False)
    return MemoryJob(f"{job.name}, one covariate", job.family, job.columns | {"covariates": covariate}, slower)


def negative_binomial(counts: Array, exposure: Array) -> baseline.Fit:
    """statsmodels' fit of the same marginal law, and each group's posterior mean, but no interval."""
    intercept, alpha = NegativeBinomial(counts, np.ones(len(counts)), exposure=exposure).fit(disp=0).params
    mean = (1 / alpha + counts) / (np.exp(-intercept) / alpha + exposure)
    return baseline.Fit({}, mean, mean, mean, 0)


def extension_jobs() -> Iterator[MemoryJob]:
    poisson, binomial = poisson_job("Poisson", MILLION, 3), binomial_job("binomial", MILLION, 63)
    statsmodels = partial(negative_binomial, poisson.columns["value"], poisson.columns["exposure"])
    yield replace(poisson, name="Poisson, default, beside statsmodels", peer=statsmodels, method="default")
    for job in (poisson, binomial, normal_job("normal", MILLION, 1)):
        yield replace(job, name=f"{job.name}, default", method="default")
    yield with_covariate(poisson, baseline.gamma_poisson, "exposure")
    yield with_covariate(binomial, baseline.beta_binomial, "trials")
    random = np.random.default_rng(7)
    se = random.uniform(0.5, 2, MILLION)
    values = random.normal(10 + random.standard_t(3, MILLION), se)
    peer = partial(baseline.normal, values, se)
    yield MemoryJob("normal, default, heavy tails", "normal", {"value": values, "se": se}, peer, "default")


def other_jobs() -> Iterator[MemoryJob]:
    for groups in (20, 10_000):
        yield poisson_job("Poisson", groups, 3)
        yield binomial_job("binomial", groups, 63)
        yield normal_job("normal", groups, 1)
        yield von_mises_job("von Mises", groups, 4)
    yield poisson_job("Poisson, fractional weights", MILLION, 3, fractional=True)
    yield binomial_job("binomial, fractional weights", MILLION, 63, fractional=True)
    yield binomial_job("binomial, up to 5,000 trials", MILLION, 5000)
    yield poisson_job("Poisson, sparse", MILLION, 0.1)
    yield poisson_job("Poisson, 97% shrinkage", MILLION, 150)
    yield poisson_job("Poisson, equal groups", MILLION, 1e9)
    yield binomial_job("binomial, equal groups", MILLION, 63, size=1e9)
    yield normal_job("normal, equal groups", MILLION, 0)
    yield von_mises_job("von Mises, 97% shrinkage", MILLION, 300)
    yield poisson_job("Poisson, `--method ml`", MILLION, 3, method="ml")


def in_process(program: list[str], job: MemoryJob, folder: Path) -> tuple[list[float], float]:
    """The seconds of each repeat, and the mean estimate."""
    flags = [f"{flag}={flag}" for flag in job.columns]
    *seconds, mean = map(
        float, subprocess.check_output([*program, str(folder), job.family, job.method, str(REPEATS), *flags]).split()
    )
    return seconds, mean


def in_python(job: MemoryJob, _: Path) -> tuple[list[float], float]:
    options: Any = {flag: flag for flag in job.columns} | {"units": "radians" if job.family == "von-mises" else None}
    options |= {} if job.method == "default" else {"method": job.method, "plain": True}
    seconds = []
    for _repeat in range(REPEATS):
        start = time.perf_counter()
        fit = conjugo.fit(job.columns, family=job.family, columns=["estimate", "lower", "upper"], **options)
        seconds.append(time.perf_counter() - start)
    return seconds, fit.groups["estimate"].mean()


INTERFACES: dict[str, Callable[[MemoryJob, Path], tuple[list[float], float]]] = {
    "C++": partial(in_process, ["conjugo_bench"]),
    "Python": in_python,
    "R": partial(in_process, ["Rscript", str(HERE / "in_memory.R")]),
}


def time_in_memory(job: MemoryJob, folder: Path) -> str:
    for flag, column in job.columns.items():
        column.astype(float).tofile(folder / flag)
    ours: dict[str, list[float]] = {name: [] for name in INTERFACES}
    theirs: list[float] = []
    means = []
    for _ in range(ROUNDS):
        for name, interface in INTERFACES.items():
            seconds, mean = interface(job, folder)
            ours[name] += seconds
            means.append(mean)
        for _ in range(REPEATS):
            start = time.perf_counter()
            fit = job.peer()
            theirs.append(time.perf_counter() - start)
            if theirs[-1] > SLOW:
                break
        if theirs[-1] > 10 * SLOW:
            break
        time.sleep(0.2)  # for the threads of NumPy's BLAS to stop spinning
    if not np.allclose(means, np.mean(fit.mean % (2 * np.pi) if job.family == "von-mises" else fit.mean), rtol=0.05):
        raise SystemExit(f"{job.name}: the two sides disagree")
    them = median(theirs)
    cells = " | ".join(f"{1e3 * median(us):.3g} ({them / median(us):.2g}x)" for us in ours.values())
    return f"| {job.name} | {len(fit.mean):,} | {1e3 * them:.4g} | {cells} |"


def run_process(command: list[str]) -> tuple[float, float]:
    """Wall seconds and peak megabytes."""
    seconds, kilobytes = subprocess.check_output([sys.executable, "-S", "-c", MEASURE, *command]).split()
    return float(seconds), int(kilobytes) / 1000


# A child's peak memory starts at its parent's, so a small process in between does the measuring.
MEASURE = """
import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


def event_tables() -> Iterator[tuple[str, list[str], dict[str, Array]]]:
    """The baseline's name for a family, conjugo's flags, and ten million rows in a million groups."""
    random = np.random.default_rng(5)
    group = random.integers(0, MILLION, 10 * MILLION)
    exposure = random.uniform(0.1, 1, len(group)).round(3)
    counts = random.poisson(exposure * random.gamma(3, 1 / 3, MILLION)[group])
    yield "gamma_poisson", ["poisson", "--value", "y", "--exposure", "e"], {"g": group, "y": counts, "e": exposure}
    outcomes = random.binomial(1, random.beta(5, 15, MILLION)[group])
    yield "beta_binomial", ["binomial", "--value", "y"], {"g": group, "y": outcomes}
    values = random.normal(random.normal(10, 1, MILLION)[group], 2).round(4)
    yield "normal", ["normal", "--value", "x"], {"g": group, "x": values}
    angles = random.vonmises(random.vonmises(1, 4, MILLION)[group], 2).round(4)
    yield "von_mises", ["von-mises", "--value", "theta", "--units", "radians"], {"g": group, "theta": angles}


def time_files(folder: Path) -> Iterator[str]:
    for name, flags, columns in event_tables():
        table = pl.DataFrame(columns).with_columns(g=pl.format("site_{}", "g"))
        for kind, write in (("csv", table.write_csv), ("parquet", table.write_parquet)):
            source, result = folder / f"rows.{kind}", folder / f"estimates.{kind}"
            write(source)
            os.sync()
            commands = (
                ["conjugo", "fit", str(source), "--by", "g", "-o", str(result), "--family", *flags],
                [sys.executable, baseline.__file__, name, str(source), str(result)],
            )
            runs: list[list[tuple[float, float]]] = [[], []]
            for _ in range(ROUNDS):
                for side, command in zip(runs, commands, strict=True):
                    side.append(run_process(command))
                    result.unlink()
            us, them = (median(seconds for seconds, _ in side) for side in runs)
            ours, theirs = (max(megabytes for _, megabytes in side) for side in runs)
            yield f"| {flags[0]} | {kind} | {us:.2f} | {them:.2f} | {them / us:.2f}x | {ours:.0f} | {theirs:.0f} |"


def time_small(folder: Path) -> Iterator[str]:
    ours, theirs = map(float, subprocess.check_output(["Rscript", HERE / "metafor.R"]).split())
    yield f"| 20 groups from R, default settings | metafor | {ours:.3g} | {theirs:.3g} | {theirs / ours:.2g}x |"
    job = von_mises_job("von Mises", 1000, 4)
    ours = median(seconds for _ in range(ROUNDS) for seconds in in_python(replace(job, method="default"), folder)[0])
    theirs = jags.von_mises_seconds(job.columns["value"], job.columns["by"], folder)
    yield laws.target_row("1,000 von Mises groups, default settings", "JAGS", (ours, theirs))
    timer = "import time, numpy; start = time.perf_counter(); import conjugo.laws; print(time.perf_counter() - start)"
    seconds = median(float(subprocess.check_output([sys.executable, "-c", timer])) for _ in range(ROUNDS))
    yield f"| `import conjugo.laws`, after NumPy | | {1e3 * seconds:.3g} | | |"


def time_scaling(folder: Path) -> Iterator[str]:
    source, result = folder / "rows.parquet", folder / "estimates.parquet"
    first = None
    for groups, rows_each in ((MILLION // 2, 4), (MILLION // 2, 40), (5 * MILLION, 4)):
        summaries.counts(groups, rows_each, 1).write_parquet(source)
        command = ["conjugo", "fit", str(source), *summaries.FLAGS, "-o", str(result)]
        seconds, megabytes = sorted(run_process(command) for _ in range(3))[1]
        first = first or seconds
        yield f"| {groups * rows_each:,} | {groups:,} | {seconds:.2f} | {seconds / first:.1f} | {megabytes:,.0f} |"


def print_table(header: list[str], rows: Iterator[str]) -> None:
    print(f"\n| {' | '.join(header)} |\n{'|---' * len(header)}|")
    for row in rows:
        print(row, flush=True)


def main() -> None:
    warnings.simplefilter("ignore", conjugo.Notice)
    parts = sys.argv[1:] or PARTS.split()
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        for part in parts:
            if part == "files":
                header = ["Family", "Format", "conjugo, s", "Baseline, s", "Ratio", "conjugo, MB", "Baseline, MB"]
                print_table(header, time_files(folder))
            elif part == "targets":
                for name, timer in laws.interfaces(folder).items():
                    print_table(
                        [f"A million, from {name}", "Peer", "conjugo, ms", "Peer, ms", "Ratio"],
                        laws.time_targets(timer),
                    )
            elif part == "scaling":
                print_table(["Rows", "Groups", "Seconds", "Times the first", "Peak, MB"], time_scaling(folder))
            elif part == "small":
                print_table(["Job", "Peer", "conjugo, ms", "Peer, ms", "Ratio"], time_small(folder))
            elif part == "decisions":
                print_table(["Job", "Peer", "conjugo, ms", "Peer, ms", "Ratio"], decisions.rows(target_jobs(), folder))
            elif part == "summaries":
                print_table(summaries.HEADER, summaries.rows(folder, run_process))
            elif part == "spark":
                import on_spark

                print_table(on_spark.HEADER, on_spark.rows(folder))
            elif part.startswith("sweep"):
                _, interface, names = (part + "::").split(":")[:3]
                print_table(sweep.HEADER, sweep.rows(folder, interface, names.split(",") if names else []))
            elif part.startswith("other-laws"):
                print_table(other_laws.HEADER, other_laws.rows(laws.interfaces(folder)[part[11:] or "Python"]))
            elif part.startswith("laws"):
                _, interface, names = (part + "::").split(":")[:3]
                timer = laws.interfaces(folder)[interface or "Python"]
                print_table(["Law", *laws.FUNCTIONS], laws.time_laws(timer, names.split(",") if names else []))
            else:
                jobs = {"memory": target_jobs, "extensions": extension_jobs, "others": other_jobs}[part]()
                header = ["Job", "Groups", "Baseline, ms", *(f"{name}, ms" for name in INTERFACES)]
                print_table(header, (time_in_memory(job, folder) for job in jobs))


if __name__ == "__main__":
    main()

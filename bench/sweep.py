"""Times each job of sweep_jobs.py at three sizes through each interface, and sorts them by their ratio to a peer."""

from __future__ import annotations

import json
import subprocess
import timeit
from collections import deque
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import baseline
import conjugo
import numpy as np
import polars as pl
from sweep_jobs import JOBS, Job, Table

SIZES = (20, 10_000, 1_000_000)
INTERFACES = ("C++", "Python", "R", "Command")
HEADER = ["Job", "Peer", *(f"{size:,} groups" for size in SIZES)]


def least(call: Callable[[], object]) -> float:
    """The least seconds of as many calls as take about a third of a second."""
    first = timeit.timeit(call, number=1)
    return min([first, *timeit.repeat(call, number=1, repeat=repeats_for(first) - 1)])


def repeats_for(seconds: float) -> int:
    return 1 if seconds > 2 else int(np.clip(0.3 / seconds, 2, 10))


def flags_of(options: dict[str, Any]) -> Iterator[str]:
    for name, value in options.items():
        yield "--" + name.replace("_", "-")
        if isinstance(value, dict):
            yield ",".join(f"{key}={item}" for key, item in value.items())
        elif value is not True:
            yield ",".join(map(str, value)) if isinstance(value, list) else str(value)


def baseline_of(job: Job, table: Table) -> Callable[[], object]:
    """It has neither weights nor covariates, so there it only loses its shortcut for equal counts."""
    level = job.options.get("level", 0.95)
    if job.options["family"] == "normal":
        return partial(baseline.normal, table["x"], table["se"], level)
    fit, size = (baseline.gamma_poisson, "e") if job.options["family"] == "poisson" else (baseline.beta_binomial, "n")
    return partial(fit, table["x"].astype(int), table[size], level, not {"weight", "covariates"} & set(job.options))


def time_job(job: Job, table: Table, interfaces: list[str], folder: Path) -> tuple[dict[str, float], bool]:
    """The seconds through each interface, and whether a fit chose a mixture."""
    frame = pl.DataFrame({name: cells.tolist() if cells.dtype == object else cells for name, cells in table.items()})
    verb = getattr(conjugo, job.verb.replace("-", "_"))
    last: deque[Any] = deque(maxlen=1)
    seconds = {"Python": least(lambda: last.append(verb(*([frame] if table else []), **job.options)))}
    is_mixture = len(getattr(last.pop(), "model", {}).get("components", [])) > 1 and job.verb != "borrow"
    if interfaces == ["Python"]:
        return seconds, is_mixture
    files = [name + (".txt" if cells.dtype == object else "") for name, cells in table.items()]
    for file, cells in zip(files, table.values(), strict=True):
        (folder / file).write_bytes("\n".join([*cells, ""]).encode() if cells.dtype == object else cells.tobytes())
    arguments = [str(folder), job.verb, json.dumps(job.options), str(repeats_for(seconds["Python"])), *files]
    programs = {"C++": ["conjugo_bench_verbs"], "R": ["Rscript", str(Path(__file__).with_name("verbs.R"))]}
    for name in programs.keys() & interfaces:
        seconds[name] = min(map(float, subprocess.check_output([*programs[name], *arguments]).split()))
    if "Command" in interfaces:
        source, result = folder / "rows.parquet", folder / "result.parquet"
        frame.write_parquet(source)
        result.unlink(missing_ok=True)
        flags = dict(job.options)
        operands = [*([flags.pop("law")] if job.verb == "law" else []), *([str(source)] if table else [])]
        command = ["conjugo", job.verb, *operands, *flags_of(flags), "-o", str(result)]

        def run() -> None:
            done = subprocess.run(command, capture_output=True, text=True)
            if done.returncode != 0 and not result.exists():  # a check that fails still writes its table
                raise SystemExit(done.stderr)
            result.unlink()

        seconds["Command"] = least(run)
    return seconds, is_mixture


def figure(number: float) -> str:
    return f"{number:,.0f}" if number >= 10 else f"{number:.2g}"


def rows(folder: Path, interface: str, names: list[str]) -> Iterator[str]:
    """A cell has the milliseconds through each interface, and then the peer's time over that of Python."""
    interfaces = [interface] if interface else list(INTERFACES)
    python: dict[tuple[str, int], float] = {}
    lines = []
    for job in (job for job in JOBS if not names or any(name in job.name for name in names)):
        cells, ratio = [], np.inf
        for size in (size for size in SIZES if size <= job.most):
            table = job.table(np.random.default_rng(size), size) if job.table else {}
            seconds, is_mixture = time_job(job, table, interfaces, folder)
            python[job.name, size] = seconds["Python"]
            peer = least(baseline_of(job, table)) if job.peer == "baseline" else python.get((job.peer, size))
            ratio = peer / seconds["Python"] if peer else np.inf
            times = " / ".join(figure(1e3 * seconds[name]) for name in interfaces)
            cells.append(times + (f" ({figure(ratio)}x)" if peer else "") + " m" * is_mixture)
        cells += [""] * (len(SIZES) - len(cells))
        lines.append((ratio, f"| {job.name} | {job.peer} | {' | '.join(cells)} |"))
    yield from (line for _, line in sorted(lines))

"""Time and peak memory of the command on many rows, and on many groups."""

from __future__ import annotations

import shutil
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
import polars as pl

MILLION = 1_000_000
HEADER = ["Job", "Rows", "Groups", "Seconds", "Peak, MB"]
FLAGS = ["--family", "poisson", "--by", "g", "--value", "y", "--exposure", "e"]


def counts(groups: int, rows_each: int, seed: int) -> pl.DataFrame:
    """Text keys in random order. The groups' rates are the same under every seed."""
    rates = np.random.default_rng(0).gamma(3, 1 / 3, groups)
    random = np.random.default_rng(seed)
    group = random.permutation(groups * rows_each) % groups
    exposure = random.uniform(0.1, 1, len(group)).round(3)
    table = pl.DataFrame({"g": group, "y": random.poisson(exposure * rates[group]), "e": exposure})
    return table.with_columns(g=pl.format("site_{}", "g"))


def rows(folder: Path, run_process: Callable[[list[str]], tuple[float, float]]) -> Iterator[str]:
    work = folder / "summaries"
    work.mkdir()

    def line(job: str, rows: int, groups: int, *arguments: str | Path) -> str:
        seconds, megabytes = run_process(["conjugo", *map(str, arguments)])
        return f"| {job} | {rows * MILLION:,} | {groups * MILLION:,} | {seconds:.1f} | {megabytes:,.0f} |"

    history, today, estimates = (work / f"{name}.parquet" for name in ("history", "today", "estimates"))
    files = [work / f"rows{seed}.parquet" for seed in range(20)]
    for seed, file in enumerate(files):
        counts(MILLION, 10, seed).write_parquet(file)
    for some in (files[:2], files):
        yield line("`summarize`", 10 * len(some), 1, "summarize", *some, *FLAGS, "-o", work / f"{len(some)}.parquet")
    yield line("`fit`", 200, 1, "fit", *files, *FLAGS, "-o", estimates)

    for seed, file in enumerate(files[:2]):
        counts(20 * MILLION, 1, seed).write_parquet(file)
    yield line("`summarize`", 20, 20, "summarize", files[0], *FLAGS, "-o", history)
    run_process(["conjugo", "summarize", str(files[1]), *FLAGS, "-o", str(today)])
    yield line("`merge` of two, in place", 40, 20, "merge", history, today, "-o", history)
    yield line("`fit` of that summary", 40, 20, "fit", history, "-o", estimates)
    shutil.rmtree(work)

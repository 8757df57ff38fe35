"""conjugo.spark beside a groupBy whose sums go to the baseline on the driver."""

from __future__ import annotations

import gc
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any
from unittest import mock

import baseline
import conjugo.spark
import numpy as np
import psutil
import pyarrow as pa
from pyarrow.parquet import write_table
from pyspark.sql import DataFrame, functions
from summaries import counts

from cluster import Cluster, standalone

GROUPS = 5_000_000
ROWS_EACH = 4
ROUNDS = 2
HEADER = [
    "Job",
    "Seconds",
    "Passes",
    "A later pass, s",
    "Shuffled, MB",
    "Sent to the driver, MB",
    "Driver's Python, MB",
    "Driver's JVM, MB",
]


def ours(rows: DataFrame) -> DataFrame:
    options: Any = {"family": "poisson", "by": "g", "value": "y", "exposure": "e"}
    groups: DataFrame = conjugo.spark.fit(rows, columns=["estimate", "lower", "upper"], **options).groups
    return groups


def on_the_driver(rows: DataFrame) -> Any:
    sums = rows.groupBy("g").agg(functions.sum("y").alias("y"), functions.sum("e").alias("e")).toArrow()
    fit = baseline.gamma_poisson(sums["y"].to_numpy(), sums["e"].to_numpy())  # type: ignore[no-untyped-call]
    return pa.table({"g": sums["g"], "estimate": fit.mean, "lower": fit.lower, "upper": fit.upper})


@contextmanager
def growth(*processes: psutil.Process) -> Iterator[list[float]]:
    """The megabytes by which each process's resident memory rose, sampled."""
    before = [process.memory_info().rss for process in processes]
    peaks, done = [0.0] * len(processes), threading.Event()

    def watch() -> None:
        while not done.wait(0.02):
            for j, process in enumerate(processes):
                peaks[j] = max(peaks[j], (process.memory_info().rss - before[j]) / 1e6)

    watcher = threading.Thread(target=watch)
    watcher.start()
    try:
        yield peaks
    finally:
        done.set()
        watcher.join()


def traffic(cluster: Cluster) -> Any:
    """The megabytes shuffled so far, and those of tasks' results."""
    context: Any = cluster.session.sparkContext
    context._jsc.sc().listenerBus().waitUntilEmpty()
    store = context._jsc.sc().statusStore()
    stages = store.stageList(None, False, False, context._gateway.new_array(context._jvm.double, 0), None)
    each = (stages.apply(j) for j in range(stages.size()))
    return sum((np.array([stage.shuffleWriteBytes(), stage.resultSize()]) for stage in each), np.zeros(2)) / 1e6


def measure(cluster: Cluster, job: Callable[[], object]) -> list[float]:
    gc.collect()
    pa.default_memory_pool().release_unused()
    before = traffic(cluster)
    ask, passes = conjugo.spark._ask, []

    def timed(*arguments: Any) -> object:
        asked = time.perf_counter()
        answers = ask(*arguments)
        passes.append(time.perf_counter() - asked)
        return answers

    with mock.patch.object(conjugo.spark, "_ask", timed), growth(psutil.Process(), cluster.driver) as peaks:
        start = time.perf_counter()
        job()
        seconds = time.perf_counter() - start
    return [seconds, len(passes), float(np.median(passes[1:] or [0])), *(traffic(cluster) - before), *peaks]


def rows(folder: Path) -> Iterator[str]:
    source, result = folder / "spark-rows", str(folder / "spark-estimates")
    source.mkdir()
    for seed in range(ROWS_EACH):
        counts(GROUPS, 1, seed).write_parquet(source / f"{seed}.parquet")
    with standalone(folder, memory="4g") as cluster:
        session = cluster.session
        table = session.read.parquet(str(source))

        jobs: dict[str, Callable[[DataFrame], object]] = {
            "conjugo": lambda rows: ours(rows).write.parquet(result, mode="overwrite"),
            "`groupBy` and the baseline": lambda rows: write_table(on_the_driver(rows), f"{result}.parquet"),
        }
        for job in jobs.values():  # for Java's compiler
            job(table.limit(100_000))
        runs = [[measure(cluster, partial(job, table)) for job in jobs.values()] for _ in range(ROUNDS)]
    for name, measures in zip(jobs, zip(*runs, strict=True), strict=True):
        fastest = min(measures)
        cells = [*fastest[:-2], *np.max(measures, axis=0)[-2:]]
        yield f"| {name} | {' | '.join(f'{cell:,.0f}' if cell >= 100 else f'{cell:.3g}' for cell in cells)} |"

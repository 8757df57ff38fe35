"""Runs the real command."""

import io
import json
import subprocess
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl

ROOT = Path(__file__).resolve().parents[2]
RESULTS = ["n", "size", "raw", "estimate", "sd", "lower", "upper", "shrinkage"]


@dataclass
class Result:
    groups: pl.DataFrame
    model: dict
    notices: str

    def __getitem__(self, column):
        return self.groups[column].to_numpy()

    @property
    def centre(self):
        return self.model["components"][0]["centre"]

    @property
    def strength(self):
        return float(self.model["components"][0]["strength"])


def is_result(name):
    return name.split("_")[0] in [*RESULTS, "radius", "strength", "log", "centre"] and not name.endswith("_group")


def run(*arguments, **options):
    return subprocess.run(["conjugo", *map(str, arguments)], capture_output=True, timeout=120, **options)


def fit_arguments(source, family, flags, verb="fit"):
    """`source` is a path, a list of them, or a dict of columns."""
    if isinstance(source, dict):
        pl.DataFrame(source, strict=False).write_csv("table.csv")
        source = "table.csv"
    arguments = [verb, *(source if isinstance(source, list) else [source]), "--family", family]
    for flag, value in flags.items():
        arguments += [f"--{flag}", value]
    return arguments


def fit(source, family, stdin=None, verb="fit", **flags):
    done = run(*fit_arguments(source, family, flags, verb), "--model", "model.json", input=stdin)
    assert done.returncode == 0, done.stderr
    groups = pl.read_csv(io.BytesIO(done.stdout), infer_schema=False)
    groups = groups.with_columns(pl.col(name).cast(pl.Float64) for name in groups.columns if is_result(name))
    return Result(groups, json.loads(Path("model.json").read_text()), done.stderr.decode())


def update(source, family, **flags):
    return fit(source, family, verb="update", **flags)


def refusal(source, family, verb="fit", **flags):
    done = run(*fit_arguments(source, family, flags, verb))
    assert (done.returncode, done.stdout) == (2, b""), done.stderr
    assert done.stderr.count(b"\n") == 1
    return done.stderr.decode()


def angle_gap(a, b, turn=2 * np.pi):
    return (np.asarray(a) - b + turn / 2) % turn - turn / 2

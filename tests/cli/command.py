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
    return name.split("_")[0] in [
        *RESULTS,
        "radius",
        "strength",
        "log",
        "centre",
        "next",
        "information",
        "divergence",
        "p",
        "lfsr",
        "flagged",
        "rank",
        "difference",
        "ratio",
        "angle",
        "distance",
        "expected",
        "draw",
        "weight",
    ] and not name.endswith("_group")


def run(*arguments, **options):
    return subprocess.run(["conjugo", *map(str, arguments)], capture_output=True, timeout=120, **options)


def fit_arguments(source, family, flags, verb="fit"):
    """`source` is a path, a list of them, or a dict of columns."""
    if isinstance(source, dict):
        pl.DataFrame(source, strict=False).write_csv("table.csv")
        source = "table.csv"
    arguments = [verb, *(source if isinstance(source, list) else [source]), "--family", family]
    for flag, value in flags.items():
        arguments += [f"--{flag.replace('_', '-')}", *([] if value is True else [value])]
    return arguments


def fit(source, family, stdin=None, verb="fit", **flags):
    done = run(*fit_arguments(source, family, flags, verb), "--model", "model.json", input=stdin)
    assert done.returncode == 0, done.stderr
    groups = pl.read_csv(io.BytesIO(done.stdout), infer_schema=False)
    groups = groups.with_columns(pl.col(name).cast(pl.Float64) for name in groups.columns if is_result(name))
    return Result(groups, json.loads(Path("model.json").read_text()), done.stderr.decode())


def saved(result):
    """Its model, as a file that later runs leave alone."""
    Path("saved.json").write_text(json.dumps(result.model))
    return "saved.json"


def table(*arguments, **options):
    """What a verb writes, by column."""
    done = run(*arguments, **options)
    assert done.returncode == 0, done.stderr
    frame = pl.read_csv(io.BytesIO(done.stdout), infer_schema=False)
    numbers = frame.select(pl.all().cast(pl.Float64, strict=False))
    return {
        name: (numbers if numbers[name].null_count() == frame[name].null_count() else frame)[name].to_numpy()
        for name in frame.columns
    }


def refused(*arguments):
    done = run(*arguments)
    assert (done.returncode, done.stdout) == (2, b""), done.stderr
    assert done.stderr.count(b"\n") == 1
    return done.stderr.decode()


def theory_cases(*prefixes):
    cases = json.loads((ROOT / "tests/data/theory.json").read_text())
    return {name: case for name, case in cases.items() if name.startswith(prefixes)}


def family_of(inputs):
    """The command's name for the family of a theory case."""
    name = inputs["family"].removesuffix("_swapped")
    renamed = {
        "tweedie_3_2": "tweedie",
        "hyperboloid_H2": "hyperboloid",
        "axial_von_mises": "axial",
        "von_mises_fisher_S2": "von-mises-fisher",
    }
    return renamed.get(name, name.replace("_", "-"))


def spelled(point):
    return ":".join(map(repr, np.atleast_1d(point).astype(float).tolist()))


def case_arguments(inputs, x, tau):
    """The table and the flags of a theory case's update."""
    family = family_of(inputs)
    values = np.array(x, float).reshape(len(x), -1)
    if family in ("poisson", "binomial", "negative-binomial", "multinomial"):
        values = np.round(values * np.array(tau)[:, None])
    columns = {f"x{j}": column for j, column in enumerate(values.T)}
    flags = dict(
        value=",".join(columns),
        prior=f"centre={spelled(inputs.get('m', inputs.get('scale')))},strength={inputs['delta']}",
    )
    flags |= {} if family == "multinomial" else dict(precision="tau")
    flags |= dict(units="radians") if family in ("von-mises", "axial") else {}
    if base := inputs.get("base", inputs.get("xi", "").replace("_abs", "").replace("_", "-")):
        flags["base"] = "swapped-" + base if inputs["family"].endswith("_swapped") else base
    return columns | {"tau": tau}, family, flags


def update(source, family, **flags):
    return fit(source, family, verb="update", **flags)


def refusal(source, family, verb="fit", **flags):
    return refused(*fit_arguments(source, family, flags, verb))


def angle_gap(a, b, turn=2 * np.pi):
    return (np.asarray(a) - b + turn / 2) % turn - turn / 2

"""Past each limit the refusal is quick and small, and a command that is stopped leaves nothing behind."""

import gzip
import json
import os
import resource
import signal
import subprocess
import sys
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from command import run

COMMANDS = {"native": ["conjugo"], "python": [sys.executable, "-m", "conjugo"]}
COUNTS = ["--family", "poisson", "--value", "y", "--threads", "1"]
SPHERE = ["--family", "von-mises-fisher", "--value", "v", "--precision", "9", "--threads", "1"]


def cap(megabytes, seconds=10):
    resource.setrlimit(resource.RLIMIT_DATA, (megabytes << 20, megabytes << 20))
    resource.setrlimit(resource.RLIMIT_CPU, (seconds, seconds))


def saved(name, text):
    Path(name).write_bytes(text if isinstance(text, bytes) else text.encode())
    return name


def framed(name, metadata=None, **columns):
    pl.DataFrame(columns).write_parquet(name, metadata=metadata)
    return name


def of_zeros(name, size):
    os.truncate(saved(name, "y\n"), size)
    return name


def under(prior):
    return ["update", saved("rows.csv", "y\n1\n"), *COUNTS, "--prior", prior]


def with_levels(**levels):
    columns = {name: [f"level {i % count}" for i in range(3000)] for name, count in levels.items()}
    return ["fit", framed("rows.parquet", y=[1, 2] * 1500, **columns), *COUNTS, "--covariates", ",".join(levels)]


def with_formula(formula):
    return [*under("centre=1,strength=1"), "--base", formula]


def long_row():
    return gzip.compress(b"y,g\n1,a\n2," + b"b" * 2_200_000 + b"\n")


def long_record():
    return '{"y": 1}\n{"y": 2, "g": "' + "b" * 40_000_000 + '"}\n'


PAST = {
    "coordinates, and the limit is 8192": lambda: ["fit", framed("v.parquet", v=np.ones((2, 90_000))), *SPHERE],
    "more than 500 levels": lambda: with_levels(f=501),
    "coefficients, and the limit is 1000": lambda: with_levels(f=500, g=499, h=7),
    "characters, and the limit is 2000": lambda: with_formula("x" + "+x" * 50_000),
    "nested more than 32 deep": lambda: with_formula("(" * 900 + "x" + ")" * 900),
    "a line is longer than the limit of 2 MB": lambda: ["fit", of_zeros("rows.csv", 1 << 33), *COUNTS],
    "the row is longer than the limit of 2 MB": lambda: ["fit", saved("rows.csv.gz", long_row()), *COUNTS],
    "more than 20,000 cells": lambda: ["fit", saved("rows.csv", "y" + ",x" * 20_000 + "\n1\n"), *COUNTS],
    "a record is longer than the limit of 16 MB": lambda: ["fit", saved("rows.jsonl", long_record()), *COUNTS],
    "the limit is 1 GB": lambda: under(of_zeros("model.json", 1 << 33)),
    "nested too deeply": lambda: under(saved("model.json", "[" * 1_000_000)),
    "more than 100 keys": lambda: under(saved("model.json", json.dumps(dict.fromkeys(range(300_000))))),
    "more than 50,000,000 values": lambda: under(saved("model.json", "[" + "0," * 50_000_000 + "0]")),
    "the limit of 64 MB": lambda: ["fit", framed("summary.parquet", {"conjugo": " " * (65 << 20)}, n=[1])],
}


@pytest.mark.parametrize("limit", PAST)
def test_past_a_limit(limit):
    done = run(*PAST[limit](), preexec_fn=partial(cap, 1000))
    for path in Path().iterdir():
        path.unlink()  # pytest keeps its folders, and these files are large
    assert done.returncode == 2 and limit in done.stderr.decode() and len(done.stderr) < 400


def test_a_line_just_under_the_limit_is_read():
    label = "b" * 2_000_000
    done = run("fit", saved("rows.csv", f"y,g\n1,a\n2,{label}\n"), *COUNTS, "--by", "g")
    assert done.stdout.decode().splitlines()[2].startswith(f"{label},1,")


def test_a_model_of_many_objects_takes_no_quadratic_time():
    done = run(*under(saved("model.json", json.dumps([{}] * 500_000))), preexec_fn=partial(cap, 1000))
    assert done.returncode == 2 and b"model file" in done.stderr


@pytest.mark.parametrize("rest", ['"z": ' + "[" * 500_000 + "]" * 500_000, "keys"], ids=["deep", "keys"])
def test_what_else_a_json_record_holds_does_not_matter(rest):
    rest = ", ".join(f'"k{i}": 1' for i in range(100_000)) if rest == "keys" else rest
    done = run("fit", saved("rows.jsonl", f'{{"y": 7, {rest}}}\n'), *COUNTS, preexec_fn=partial(cap, 1000))
    assert done.stdout.splitlines()[1].startswith(b"1,1,1,7,")


@pytest.fixture(scope="module")
def many(tmp_path_factory):
    path = tmp_path_factory.mktemp("many") / "rows.parquet"
    pl.DataFrame({"y": np.arange(10_000_000) % 7}).write_parquet(path)
    return path


@pytest.mark.parametrize("command, megabytes", [("native", 80), ("native", 150), ("python", 120), ("python", 250)])
def test_running_out_of_memory(many, command, megabytes):
    """It runs out while DuckDB's threads are still reading."""
    arguments = ["fit", many, *COUNTS[:4], "--threads", "2", "-o", "out.parquet", "--model", "model.json"]
    done = subprocess.run(
        [*COMMANDS[command], *arguments], capture_output=True, timeout=60, preexec_fn=partial(cap, megabytes)
    )
    assert (done.returncode, done.stderr, os.listdir()) == (1, b"conjugo: out of memory.\n", [])


@pytest.mark.parametrize("command", COMMANDS)
def test_a_closed_pipe_ends_it_silently(command):
    arguments = ["fit", framed("rows.parquet", y=np.arange(20_000) % 7), *COUNTS, "--plain"]
    with subprocess.Popen([*COMMANDS[command], *arguments], stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        assert process.stdout.readline().startswith(b"row,n,")
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", -signal.SIGPIPE)


@pytest.mark.parametrize("command", COMMANDS)
@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_a_signal_leaves_the_old_file_and_no_other(command, stop):
    arguments = ["fit", *COUNTS, "-o", saved("out.csv", "old"), "--model", "model.json"]
    listen = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)  # a shell's background jobs ignore it
    pipes = dict(stdin=subprocess.PIPE, stderr=subprocess.PIPE)
    with subprocess.Popen([*COMMANDS[command], *arguments], preexec_fn=listen, **pipes) as process:
        process.stdin.write(b"y\n" + b"1\n" * 1_000_000)  # more than a pipe holds, so the outputs are open by now
        process.send_signal(stop)
        assert (process.wait(), process.stderr.read()) == (-stop, b"")
    assert os.listdir() == ["out.csv"] and Path("out.csv").read_text() == "old"

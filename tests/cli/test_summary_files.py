"""A summary may be the only copy of a history, so no failure may lose it or pass for it."""

import fcntl
import json
import os
import resource
import shutil
import signal
import subprocess
import sys
import time
from functools import partial, reduce
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from command import ROOT, fit, fit_arguments, refused, run
from summary_support import assert_same_model, assert_same_table, metadata_of, rows_of, summarize

ROWS = rows_of(1)
RATES = dict(by="g", value="count", exposure="total")
IN_PLACE = ["merge", "history.parquet", "day.parquet", "-o", "history.parquet"]
HISTORY = Path("history.parquet")


def start(*arguments):
    return subprocess.Popen(["conjugo", *arguments], stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)


def limit_files(room, disposition=signal.SIG_IGN):
    signal.signal(signal.SIGXFSZ, disposition)
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))


def rewrite(path, frame=None, **changes):
    """As another tool would, which knows nothing of the checksum."""
    metadata = {"conjugo": json.dumps(metadata_of(path) | changes)}
    (pl.read_parquet(path) if frame is None else frame).write_parquet("changed.parquet", metadata=metadata)
    return "changed.parquet"


@pytest.fixture
def old():
    """The bytes of a history that takes a while to write, beside a day to add to it."""
    random = np.random.default_rng(1)
    for path in (HISTORY, "day.parquet"):
        rows = pl.DataFrame({"g": np.arange(30_000), "y": random.normal(size=30_000)})
        summarize(rows, path, "normal", by="g", value="y")
    return HISTORY.read_bytes()


def test_a_kill_at_any_moment_leaves_the_old_file_or_the_new(old):
    began = time.monotonic()
    assert run(*IN_PLACE).returncode == 0
    duration = time.monotonic() - began
    new, metadata = pl.read_parquet(HISTORY), metadata_of(HISTORY)
    killed = 0
    for delay in np.linspace(0.2, 1.1, 24) * duration:
        HISTORY.write_bytes(old)
        with start(*IN_PLACE) as process:
            time.sleep(delay)
            process.kill()
        killed += process.returncode == -signal.SIGKILL
        assert HISTORY.read_bytes() == old or (
            pl.read_parquet(HISTORY).equals(new) and metadata_of(HISTORY) == metadata
        )
    assert killed > 0
    # Running the job again is right whichever file was left.
    done = run(*IN_PLACE)
    assert done.returncode == 0 or b"twice" in done.stderr
    assert pl.read_parquet(HISTORY).equals(new)


@pytest.mark.parametrize("disposition", [signal.SIG_IGN, signal.SIG_DFL])
def test_a_full_disk_leaves_the_old_file(old, disposition):
    assert run(*IN_PLACE).returncode == 0
    size = HISTORY.stat().st_size
    HISTORY.write_bytes(old)
    files = set(Path().iterdir())
    for room in (0, 100, size // 2, size - 1):
        done = run(*IN_PLACE, preexec_fn=partial(limit_files, room, disposition))
        assert done.returncode != 0 and HISTORY.read_bytes() == old
        if disposition == signal.SIG_IGN:
            assert done.returncode == 1 and b"history.parquet" in done.stderr
            assert set(Path().iterdir()) == files
    assert run(*IN_PLACE).returncode == 0


FROM_HOSTS = {
    "python": [
        sys.executable,
        "-c",
        "import conjugo; conjugo.merge('history.parquet', 'day.parquet').save('history.parquet')",
    ],
    "r": [
        "Rscript",
        "-e",
        "library(conjugo); path <- 'history.parquet';"
        "write_summary(merge(read_summary(path), read_summary('day.parquet')), path)",
    ],
}


@pytest.mark.parametrize("host", FROM_HOSTS)
def test_so_it_does_in_python_and_r(old, host):
    subprocess.run(FROM_HOSTS[host], check=True, capture_output=True)
    size = HISTORY.stat().st_size
    HISTORY.write_bytes(old)
    for room in (size // 2, size - 1):
        done = subprocess.run(FROM_HOSTS[host], capture_output=True, preexec_fn=partial(limit_files, room))
        assert done.returncode == 1 and HISTORY.read_bytes() == old
        assert b"history.parquet" in done.stderr and (host == "r" or b"OSError" in done.stderr)


def test_writers_at_once_lose_nothing():
    parts = [summarize(ROWS[at : at + 15], f"{at}.parquet", "poisson", **RATES) for at in range(0, 120, 15)]
    shutil.copy(parts[0], HISTORY)
    writers = [start("merge", HISTORY, part, "-o", HISTORY) for part in parts[1:]]
    assert [(writer.communicate()[1], writer.returncode)[1] for writer in writers] == [0] * 7
    assert len(metadata_of(HISTORY)["parts"]) == 8
    assert pl.read_parquet(HISTORY)["state_1"].sum() == ROWS["count"].sum()


def test_a_writer_waits_for_the_lock_and_then_reads_what_replaced_the_file():
    for at, path in enumerate([HISTORY, "other.parquet", "day.parquet"]):
        summarize(ROWS[40 * at : 40 * at + 40], path, "poisson", **RATES)
    assert run("merge", HISTORY, "other.parquet", "-o", "next.parquet").returncode == 0
    with HISTORY.open("rb") as held:
        fcntl.flock(held, fcntl.LOCK_EX)
        writer = start(*IN_PLACE)
        time.sleep(0.4)
        assert writer.poll() is None
        os.replace("next.parquet", HISTORY)
    writer.communicate()
    assert writer.returncode == 0 and metadata_of(HISTORY)["rows"] == 120


def test_a_history_is_not_overwritten_by_less():
    summarize(ROWS[:30], HISTORY, "poisson", **RATES)
    summarize(ROWS[:60], HISTORY, "poisson", **RATES)  # one part is no history yet
    summarize(ROWS[60:], "day.parquet", "poisson", **RATES)
    assert run(*IN_PLACE).returncode == 0
    before = HISTORY.read_bytes()
    for arguments in (["merge", "day.parquet"], fit_arguments(ROWS.to_dict(), "poisson", RATES, "summarize")):
        message = refused(*arguments, "-o", HISTORY)
        assert "merge" in message.lower() and "delete" in message
    refused("fit", HISTORY, "-o", HISTORY)
    refused("fit", "day.parquet", "-o", HISTORY)
    assert HISTORY.read_bytes() == before


def test_a_cut_off_file_is_refused():
    whole = Path(summarize(ROWS, "s.parquet", "poisson", **RATES)).read_bytes()
    for size in (4, 100, len(whole) // 2, len(whole) - 9, len(whole) - 1):
        HISTORY.write_bytes(whole[:size])
        for arguments in (["fit", HISTORY], ["merge", HISTORY, "s.parquet", "-o", HISTORY]):
            message = refused(*arguments)
            assert "history.parquet" in message and ("cut" in message or "damaged" in message)
        assert HISTORY.read_bytes() == whole[:size]


def test_a_flipped_bit_is_refused_or_changes_nothing():
    whole = Path(summarize(ROWS, "s.parquet", "poisson", **RATES)).read_bytes()
    expected = run("fit", "s.parquet").stdout
    random = np.random.default_rng(2)
    outcomes = []
    for at in np.linspace(0, len(whole) - 1, 40).astype(int):
        damaged = bytearray(whole)
        damaged[at] ^= 1 << random.integers(8)
        HISTORY.write_bytes(damaged)
        done = run("fit", HISTORY)
        outcomes.append((done.returncode, done.stdout))
        assert outcomes[-1] in [(2, b""), (0, expected)], (at, done.stderr)
    assert outcomes.count((2, b"")) > 12


def test_the_checksum_covers_the_cells_and_the_metadata_but_not_the_encoding():
    frame = pl.read_parquet(summarize(ROWS, "s.parquet", "poisson", **RATES))
    assert run("fit", rewrite("s.parquet")).stdout == run("fit", "s.parquet").stdout != b""
    edits = [frame[1:], frame.drop("extra"), frame.with_columns(pl.col("state_1") + 1)]
    for edited in [*edits, frame.with_columns(pl.col("g").str.to_uppercase())]:
        assert "damaged" in refused("fit", rewrite("s.parquet", edited))
    for change in (dict(family="gamma"), dict(rows_skipped=1), dict(parts=[])):
        assert "damaged" in refused("fit", rewrite("s.parquet", **change))
    assert "metadata cannot be read" in refused("fit", rewrite("s.parquet", settings=None))


def test_the_checksum_is_as_the_docs_define_it():
    def take(digest, cell):
        if isinstance(cell, str):
            text = cell.encode()
            words = [len(text), *(int.from_bytes(text[at : at + 8], "little") for at in range(0, len(text), 8))]
        else:
            words = [int(np.float64(cell).view(np.uint64)) if cell else 0]
        for word in words:
            x = ((digest ^ word) + 0x9E3779B97F4A7C15) % 2**64
            x = (x ^ x >> 30) * 0xBF58476D1CE4E5B9 % 2**64
            x = (x ^ x >> 27) * 0x94D049BB133111EB % 2**64
            digest = x ^ x >> 31
        return digest

    path = ROOT / "tests/data/summary-format-1.parquet"
    metadata = metadata_of(path)
    checksum = metadata.pop("checksum")
    total = sum(reduce(take, row, 0) for row in pl.read_parquet(path).iter_rows()) % 2**64
    assert f"{take(total, json.dumps(metadata, separators=(',', ':'), ensure_ascii=False)):016x}" == checksum


def test_a_newer_file_is_neither_read_nor_overwritten():
    newer = rewrite(summarize(ROWS, "s.parquet", "poisson", **RATES), format=2)
    assert "format 2" in refused("fit", newer)
    assert "format 2" in refused("merge", "s.parquet", "-o", newer)
    assert metadata_of(newer)["format"] == 2


def test_a_format_1_summary_opens():
    """It is the summary of summary-format-1.csv, and must never be written again."""
    stored, rows = (ROOT / f"tests/data/summary-format-1.{ending}" for ending in ("parquet", "csv"))
    flags = dict(by="site", value="cases", exposure="years", covariates="x,kind")
    found, expected = fit(stored, "poisson"), fit(rows, "poisson", **flags)
    assert_same_table(found.groups, expected.groups, by="site")
    assert_same_model(found.model, expected.model)

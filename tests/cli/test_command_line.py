"""Flags, messages and what a terminal shows."""

import contextlib
import os
import pty
import re
import shlex
import subprocess

import numpy as np
import pytest
from command import ROOT, angle_gap, fit, refusal, run
from pytest import approx

COLUMNS = {"site": list("abcd"), "cases": [1, 8, 3, 0], "years": [2, 3, 4, 5]}


def on_terminal(*arguments):
    reader, terminal = pty.openpty()
    output = b""
    with subprocess.Popen(["conjugo", *map(str, arguments)], stdout=terminal, stderr=terminal, cwd=ROOT) as process:
        os.close(terminal)
        with contextlib.suppress(OSError):  # the end of a terminal's output is an error
            while chunk := os.read(reader, 65536):
                output += chunk
    os.close(reader)
    assert process.returncode == 0, output
    return output.decode().replace("\r\n", "\n")


@pytest.mark.parametrize(
    "family, flags, words",
    [
        ("poison", dict(value="cases"), "Did you mean 'poisson'?"),
        ("poisson", dict(value="case"), "table.csv: there is no column 'case'. Did you mean 'cases'?"),
        ("poisson", dict(value="cases", by="Sites"), "Did you mean 'site'?"),
        ("poisson", dict(value="cases", method="bays"), "Did you mean 'bayes'?"),
        ("poisson", dict(value="cases", columns="estimates"), "Did you mean 'estimate'?"),
        ("poisson", dict(value="cases,years"), "takes 1 column"),
        ("poisson", dict(value="cases", se="years"), "which takes --exposure or --precision"),
        ("poisson", dict(value="cases", exposure="years", precision=2), "Keep one"),
        ("poisson", dict(value="cases", precision=-2), "above 0"),
        ("poisson", dict(value="cases", level=95), "between 0 and 1"),
        ("poisson", dict(value="cases", units="degrees"), "is for angles"),
        ("poisson", dict(value="cases", output="out.xlsx"), ".parquet"),
        ("poisson", dict(value="cases", colour="red"), "--colour"),
        ("binomial", dict(value="cases", trials="years"), "row 2, column 'cases', value '8': successes cannot exceed"),
        ("gamma", dict(value="cases", precision=1), "row 4, column 'cases', value '0'"),
        ("von-mises", dict(value="cases", by="site"), "--units"),
    ],
)
def test_refusals(family, flags, words):
    assert words in refusal(COLUMNS, family, **flags)


def test_adm_needs_four_groups():
    assert "four groups" in refusal({"y": [1, 5, 9], "se": [1, 2, 1]}, "normal", value="y", se="se", method="adm")


def test_columns_and_level():
    wide = fit(COLUMNS, "poisson", value="cases", exposure="years")
    narrow = fit(COLUMNS, "poisson", value="cases", exposure="years", level=0.5, columns="upper,estimate")
    assert narrow.groups.columns == ["row", "upper", "estimate"]
    assert list(narrow["estimate"]) == list(wide["estimate"])
    assert np.all(narrow["upper"] < wide["upper"])


def test_angles_come_back_in_their_units_and_turn_with_the_data():
    hours = np.array([23.5, 0.5, 23, 1, 2, 1.5, 22, 23, 21.5])
    columns = {"g": np.repeat(list("abc"), 3), "hours": hours, "degrees": hours * 15 + 100}
    clock = fit(columns, "von-mises", value="hours", by="g", units="hours")
    compass = fit(columns, "von-mises", value="degrees", by="g", units="degrees")
    assert clock["lower"][0] > 22 and clock["upper"][0] < 2
    for name in ("raw", "estimate", "lower", "upper"):
        assert angle_gap(clock[name] * 15 + 100, compass[name], 360) == approx(0, abs=1e-6)
    assert clock["sd"] * 15 == approx(compass["sd"])
    assert clock.model["log_marginal"] == approx(compass.model["log_marginal"])


def test_help_and_families():
    assert b"conjugo fit sites.csv --family poisson" in run("fit", "--help").stdout
    names = [line.split(",")[0] for line in run("families", text=True).stdout.splitlines()]
    assert len(names) == 17
    assert names[:8] == ["family", "normal", "poisson", "binomial", "gamma", "variance", "von-mises", "hyperbola"]
    assert b"Did you mean 'fit'?" in run("fti").stderr


def test_a_terminal_is_not_sent_a_labels_control_characters(tmp_path):
    (tmp_path / "t.csv").write_text("g,y\n\x1b[2Jboo,1\nb,4\n")
    assert "\x1b" not in on_terminal("fit", tmp_path / "t.csv", "--family", "poisson", "--value", "y", "--by", "g")


@pytest.mark.parametrize("page", ["README.md", "examples/README.md"])
def test_the_examples_print_what_the_docs_show(page):
    shown = re.findall(r"^\$ \./dev run (.*)\n((?:[^`$].*\n|\n)*)", (ROOT / page).read_text(), re.MULTILINE)
    assert shown
    for command, lines in shown:
        assert on_terminal(*shlex.split(command)).startswith(lines.removesuffix("...\n"))


def test_the_library_examples_print_what_the_docs_show():
    shown = re.findall(r"^\$ \./dev exec (.*)\n((?:[^`$].*\n)+)", (ROOT / "docs/kagan.md").read_text(), re.MULTILINE)
    assert len(shown) == 5
    for program, lines in shown:
        assert subprocess.check_output([program], text=True) == lines


def test_the_theory_page_names_tests_that_exist():
    sources = "".join(
        path.read_text() for pattern in ("cli/*.py", "unit/*.cc") for path in (ROOT / "tests").glob(pattern)
    )
    page = (ROOT / "docs/theory.md").read_text().split("## Map")[1].split("## Conformance")[0]
    names = [
        name
        for line in page.splitlines()
        if line.startswith("|")
        for name in re.findall("`(.*?)`", line.split("|")[-2])
    ]
    assert len(names) > 30
    assert [name for name in names if f"def {name}(" not in sources and f", {name})" not in sources] == []

"""`summarize` and `merge`, and summaries as the input of the other verbs."""

import json
import re
import shlex
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from command import ROOT, fit, fit_arguments, refused, run, table
from summary_support import FAMILIES, OWN, assert_same_model, assert_same_table, metadata_of, rows_of, split, summarize

ROWS = rows_of(1)
RATES = dict(by="g", value="count", exposure="total")


def merge(*arguments):
    done = run("merge", *arguments)
    assert done.returncode == 0, done.stderr


@pytest.mark.parametrize("family", FAMILIES)
def test_merged_files_give_the_one_pass_fit(family):
    flags = dict(by="g", **FAMILIES[family])
    parts = split(ROWS, 2, np.random.default_rng(1))
    merge(*(summarize(part, f"{i}.parquet", family, **flags) for i, part in enumerate(parts)), "-o", "all.parquet")
    found, expected = fit("all.parquet", family), fit(ROWS.to_dict(), family, **flags)
    assert_same_table(found.groups, expected.groups)
    assert_same_model(found.model, expected.model)


def test_a_summary_keeps_its_family_of_formulas():
    Path("mine.json").write_text(json.dumps(OWN))
    flags = dict(by="g", value="real", precision=2)
    prior = ["--prior", "centre=0,strength=1"]
    expected = table(*fit_arguments(ROWS[:9].to_dict(), "mine.json", flags, "update"), *prior)
    summarize(ROWS[:9], "s.parquet", "mine.json", **flags)
    Path("mine.json").unlink()
    assert_same_table(table("update", "s.parquet", *prior), expected)


def test_summaries_mix_with_rows_in_any_order():
    summarize(ROWS[:50], "old.parquet", "poisson", **RATES)
    ROWS[50:80].write_csv("new.csv")
    ROWS[80:].write_parquet("newer.parquet")
    expected = table(*fit_arguments(ROWS.to_dict(), "poisson", RATES))
    assert_same_table(table("fit", "new.csv", "old.parquet", "newer.parquet"), expected)
    merge("old.parquet", "new.csv", "newer.parquet", "-o", "old.parquet")
    assert_same_table(table("fit", "old.parquet"), expected)


def test_without_groups_merging_appends():
    flags = dict(value="real", se="positive")
    parts = [summarize(ROWS[at : at + 60], f"{at}.parquet", "normal", **flags) for at in (0, 60)]
    assert pl.read_parquet(parts[0]).columns == ["row", "size", "state_1", "log_base"]
    assert_same_table(table("fit", *parts), table(*fit_arguments(ROWS.to_dict(), "normal", flags)), by=None)


def test_the_metadata_says_what_the_file_holds():
    metadata = metadata_of(summarize(ROWS, "s.parquet", "von-mises", by="g", value="degrees", units="degrees"))
    expected = dict(format=1, family="von-mises", units="degrees", groups=20, rows=120, discounted=False)
    assert {key: metadata[key] for key in expected} == expected
    assert (metadata["settings"]["by"], metadata["settings"]["value"]) == (["g"], ["degrees"])
    page = (ROOT / "docs/formats.md").read_text()
    assert [key for key in [*metadata, *metadata["settings"]] if f"`{key}`" not in page] == []


@pytest.mark.parametrize(
    ("family", "change", "named"),
    [
        ("axial", {}, "family"),
        ("von-mises", dict(units="hours"), "units"),
        ("von-mises", dict(value="latitude"), "value"),
        ("von-mises", dict(by="kind"), "by"),
        ("von-mises", dict(precision=2), "precision"),
        ("von-mises", dict(weight="positive"), "weight"),
        ("von-mises", dict(covariates="x"), "covariates"),
    ],
)
def test_unlike_summaries_are_refused_with_how_they_differ(family, change, named):
    flags = dict(by="g", value="degrees", units="degrees")
    summarize(ROWS[:60], "a.parquet", "von-mises", **flags)
    summarize(ROWS[60:], "b.parquet", family, **flags | change)
    assert named in refused("merge", "a.parquet", "b.parquet", "-o", "c.parquet")
    assert named in refused(*fit_arguments("a.parquet", family, change))
    assert not Path("c.parquet").exists()


def test_a_part_that_comes_twice_is_caught_through_merges():
    summarize(ROWS[:60], "a.parquet", "poisson", **RATES)
    summarize(ROWS[60:], "b.parquet", "poisson", **RATES)
    merge("a.parquet", "b.parquet", "--decay", 0.9, "-o", "history.parquet")
    summarize(ROWS[60:], "again.parquet", "poisson", **RATES)
    for repeat in ("a.parquet", "again.parquet", "history.parquet", "table.csv"):
        assert "twice" in refused("merge", "history.parquet", repeat, "-o", "history.parquet")
    assert "twice" in refused("fit", "a.parquet", "a.parquet")
    merge("history.parquet", "again.parquet", "--allow-repeats", "-o", "history.parquet")
    assert metadata_of("history.parquet")["rows"] == 180


def test_decay_is_a_weight_and_turns_off_the_dispersion_check():
    flags = RATES | dict(value="clumped")
    assert "dispersion" in fit(summarize(ROWS, "s.parquet", "poisson", **flags), "poisson").model
    merge("s.parquet", "--decay", 0.5, "-o", "s.parquet")
    found = fit("s.parquet", "poisson")
    assert_same_table(found.groups, fit(ROWS.to_dict(), "poisson", weight=0.5, **flags).groups)
    assert "dispersion" not in found.model and "dispersion" in found.notices


def test_misuse_is_refused():
    summarize(ROWS, "s.parquet", "poisson", **RATES)
    prior = ["--prior", "shape=1,rate=1"]
    for decay in (0, 1.5, -1, "nan"):
        assert "--decay" in refused("merge", "s.parquet", "--decay", decay, "-o", "out.parquet")
    assert ".parquet" in refused("merge", "s.parquet")
    assert ".parquet" in refused("merge", "s.parquet", "-o", "out.csv")
    assert "summary" in refused("update", "s.parquet", *prior, "--leave-one-out")
    assert "summary" in refused("risk", "s.parquet", *prior, "--estimate", "x")
    assert "summary" in refused("project", "s.parquet", "--family", "poisson", "--value", "count")
    assert "--family" in refused("summarize", "table.csv", "--value", "count", "-o", "out.parquet")


def test_the_pages_commands_run():
    for day, at in (("monday", 0), ("tuesday", 40), ("wednesday", 80)):
        ROWS[at : at + 40].select(advert="g", clicks="count", views="total").write_csv(f"{day}.csv")
    commands = re.findall(r"^    conjugo (.*)", (ROOT / "docs/summaries.md").read_text(), re.MULTILINE)
    assert len(commands) > 3
    for command in commands:
        assert run(*shlex.split(command)).returncode == 0, command


def test_a_piped_summary_supplies_the_flags():
    path = summarize(rows_of(1), "s.parquet", "poisson", by="g", value="count", covariates="x")
    assert run("fit", input=Path(path).read_bytes()).stdout == run("fit", path).stdout != b""


def test_a_summary_of_lists_takes_more_rows_of_lists():
    rows = rows_of(1).select("g", v=pl.concat_list("count", "total"))
    rows[:50].write_parquet("first.parquet")
    rows[50:].write_parquet("second.parquet")
    flags = ["--family", "multinomial", "--by", "g", "--value", "v"]
    assert run("summarize", "first.parquet", *flags, "-o", "s.parquet").returncode == 0
    whole = fit(["first.parquet", "second.parquet"], "multinomial", by="g", value="v")
    assert_same_table(fit(["s.parquet", "second.parquet"], "multinomial").groups, whole.groups)

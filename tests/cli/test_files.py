"""Reading and writing tables."""

import gzip
import io
import os
import resource
import signal
import subprocess
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from command import RESULTS, fit, fit_arguments, refusal, run
from pytest import approx

CLEAN = "site,cases,years\nnorth,12,104.5\nTromsø,3,40.25\n007,0,12.5\n7,9,61.0\nnorth,5,38.75\n"
CLEAN += "1.10,4,1250.5\n1.1,6,55.5\nNA,2,9\n"
FLAGS = dict(by="site", value="cases", exposure="years")
TABLE = pl.read_csv(CLEAN.encode(), schema_overrides={"site": pl.String})


def saved(content, name="rows.csv"):
    Path(name).parent.mkdir(exist_ok=True)
    Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return name


def encoded(write, **options):
    buffer = io.BytesIO()
    write(buffer, **options)
    return buffer.getvalue()


@pytest.fixture
def clean():
    return fit(saved(CLEAN, "clean.csv"), "poisson", **FLAGS)


def test_labels_are_text_in_order_of_first_appearance(clean):
    assert clean.groups.columns == ["site", *RESULTS]
    assert list(clean["site"]) == ["north", "Tromsø", "007", "7", "1.10", "1.1", "NA"]
    assert clean.groups.row(0)[1:4] == (2, 143.25, 17 / 143.25)
    assert (clean.model["groups"], clean.model["rows"], clean.model["format"]) == (7, 8, 1)


FORMS = {
    "rows.tsv": CLEAN.replace(",", "\t"),
    "semicolons.csv": CLEAN.replace(",", ";"),
    "windows.csv": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "blank-lines.csv": CLEAN.replace("\n7", "\n\n7") + "\n\n",
    "spaces.csv": CLEAN.replace("north,5", " north ,5 "),
    "quoted.csv": encoded(TABLE.write_csv, quote_style="always"),
    "rows.csv.gz": gzip.compress(CLEAN.encode()),
    "rows.csv.zst": encoded(TABLE.write_csv, compression="zstd"),
    "rows.parquet": encoded(TABLE.write_parquet),
    "text.parquet": encoded(TABLE.cast(pl.String).write_parquet),
    "rows.jsonl": encoded(TABLE.write_ndjson),
    "ROWS.JSON": encoded(TABLE.write_json),
    "site=x/it's [1]*.csv": CLEAN,
}


@pytest.mark.parametrize("name", FORMS)
def test_every_form_gives_the_same_result(clean, name):
    assert fit(saved(FORMS[name], name), "poisson", **FLAGS).groups.equals(clean.groups)
    assert fit("-", "poisson", stdin=Path(name).read_bytes(), **FLAGS).groups.equals(clean.groups)


def test_compressed_json_lines(clean):
    content = gzip.compress(FORMS["rows.jsonl"])
    assert fit(saved(content, "rows.jsonl.gz"), "poisson", **FLAGS).groups.equals(clean.groups)
    assert fit("-", "poisson", stdin=content, format="jsonl", **FLAGS).groups.equals(clean.groups)


def test_several_files_of_any_form_are_one_table(clean):
    TABLE[:3].write_csv("a.csv")
    TABLE[3:].select("years", "site", "cases").write_parquet("b.parquet")
    assert fit(["a.csv", "b.parquet"], "poisson", **FLAGS).groups.equals(clean.groups)


def test_events_and_totals_give_the_same_estimates():
    hits, trials = [3, 0, 7, 4], [9, 4, 8, 12]
    outcomes = np.concatenate([np.arange(n) < y for y, n in zip(hits, trials, strict=True)]).astype(int)
    events = fit({"g": np.repeat(range(4), trials), "y": outcomes}, "binomial", value="y", by="g")
    totals = fit({"y": hits, "n": trials}, "binomial", value="y", trials="n")
    assert events["upper"] == approx(totals["upper"], rel=1e-9)
    assert list(events["n"]) == trials


def test_a_weight_of_two_is_a_repeated_row():
    weighted = fit(
        {"g": list("aabbc"), "x": [1, 2, 4, 7, 3], "w": [2, 1, 1, 2, 1]}, "gamma", value="x", by="g", weight="w"
    )
    repeated = fit({"g": list("aaabbbc"), "x": [1, 1, 2, 4, 7, 7, 3]}, "gamma", value="x", by="g")
    assert weighted["upper"] == approx(repeated["upper"], rel=1e-4)
    assert weighted.model["log_marginal"] == approx(repeated.model["log_marginal"], abs=1e-4)


def test_a_row_of_totals_is_no_group(clean):
    result = fit(saved(CLEAN + "TOTAL,41,1572\n"), "poisson", **FLAGS)
    assert result.groups.equals(clean.groups) and result.model == clean.model and "totals" in result.notices
    assert fit(saved(CLEAN + "Total,3,20\n"), "poisson", **FLAGS)["site"][-1] == "Total"


def test_missing_numbers_are_skipped_and_counted(clean):
    result = fit(saved(CLEAN + "x,,3\ny,NA,4\nnorth,2, \n"), "poisson", **FLAGS)
    assert result.groups.equals(clean.groups)
    assert result.model["rows_skipped"] == 3 and "Skipped 3 rows" in result.notices


@pytest.mark.parametrize("cell", ["n/a", "NaN", "-3", "2.5", "1_0", "inf", "1e999"])
def test_a_bad_cell_is_named(cell):
    message = refusal(saved(CLEAN.replace("7,9,", f"7,{cell},")), "poisson", **FLAGS)
    assert f"rows.csv: row 4, column 'cases', value '{cell}': " in message


@pytest.mark.parametrize(
    "content, cause",
    [
        (b"", "empty"),
        (b"site,cases,years\n", "no rows"),
        (b"site,cases,years\na,NA,1\n", "every row"),
        (b"site,cases,years\na,0,0\n", "size 0"),
        (b"site,cases,years\na,1,0\n", "exposure above 0"),
        (b"site,cases,cases,years\na,1,2,3\n", "more than one column is named 'cases'"),
        (b"site,cases,years\na,1,234,5\nb,1,2\n", "row 1 has more cells than the header: a,1,234,5"),
        (b"site,cases,years\na,1,2\nb,1\n", "row 2 has fewer cells"),
        (b'site,cases,years\na,1,2\n"b,1,2\nc,1,2\n', "the line '\"b,1,2' opens a quote that is never closed"),
        (gzip.compress(b'site,cases,years\n5" nail,1,2\nb,1,"2\nc,1,2\n'), "the line 'b,1,\"2' opens a quote"),
        (CLEAN.encode("cp1252"), "UTF-8"),
        (FORMS["rows.parquet"][:-9], "rows.csv"),
        (FORMS["rows.csv.gz"][:-20], "rows.csv"),
        (FORMS["rows.csv.zst"][:-9], "rows.csv"),
    ],
    ids=range(14),
)
def test_a_bad_file_is_refused_with_its_cause(content, cause):
    assert cause in refusal(saved(content), "poisson", **FLAGS)


def test_awkward_names_and_labels_survive_the_round_trip():
    labels = ["=1+1", "'=1+1", "@x", "-2", "-x", 'say "a, b"', "two\nlines", "#1", "x" * 300, "x" * 299 + "y", ""]
    pl.DataFrame({'a"; DROP': labels, "Size": ["k"] * 11, "y": range(11)}).write_parquet("in.parquet")
    flags = dict(value="y", by='a"; DROP,Size')
    assert run(*fit_arguments("in.parquet", "poisson", flags), "-o", "out.csv").returncode == 0
    written = pl.read_csv("out.csv", infer_schema=False).fill_null("")
    assert Path("out.csv").read_text().startswith('"a""; DROP",Size_group,n,')
    assert list(written[:5, 0]) == ["'=1+1", "''=1+1", "'@x", "-2", "'-x"]
    flags = dict(value="n", by='a"; DROP,Size_group')
    assert run(*fit_arguments("out.csv", "poisson", flags), "-o", "out.parquet").returncode == 0
    assert list(pl.read_parquet("out.parquet")[:, 0]) == labels


def test_compound_keys_do_not_run_together():
    result = fit({"a": ["x", "xy", "x"], "b": ["yz", "z", "yz"], "y": [1, 2, 3]}, "poisson", value="y", by="a,b")
    assert result.groups.select("a", "b", "n").rows() == [("x", "yz", 2), ("xy", "z", 1)]


@pytest.fixture(scope="module")
def large(tmp_path_factory):
    """Over the size from which DuckDB parses the numbers, with short and long keys."""
    random = np.random.default_rng(0)
    group = random.integers(0, 150_000, 500_000)
    years = random.uniform(0.1, 2, len(group)).round(3)
    table = pl.DataFrame({"g": group, "cases": random.poisson(years * (1 + group % 3)), "years": years})
    table = table.with_columns(site=pl.format("{}{}", pl.lit("s").repeat_by(pl.col("g") % 23).list.join(""), "g"))
    path = tmp_path_factory.mktemp("large") / "large.csv"
    table.drop("g").write_csv(path)
    return path, table


def test_a_large_table_is_grouped_exactly_and_written_with_every_digit(large):
    path, table = large
    for output in ("out.parquet", "out.csv"):
        assert run(*fit_arguments(path, "poisson", FLAGS), "-o", output).returncode == 0
    result = pl.read_parquet("out.parquet")
    assert result.equals(pl.read_csv("out.csv", schema=result.schema))
    sums = table.group_by("site", maintain_order=True).agg(pl.len(), pl.sum("cases", "years"))
    assert result["site"].equals(sums["site"]) and list(result["n"]) == list(sums["len"])
    np.testing.assert_allclose(result["raw"], sums["cases"] / sums["years"], rtol=1e-14)


@pytest.mark.parametrize("flags", [FLAGS, dict(value="cases", exposure="years"), FLAGS | dict(method="ml")])
def test_threads_do_not_change_a_bit(large, flags):
    arguments = [*fit_arguments(large[0], "poisson", flags), "--model", "/dev/stdout", "--threads"]
    assert run(*arguments, 1).stdout == run(*arguments, 2).stdout == run(*arguments, 7).stdout != b""


def test_asking_for_the_model_does_not_change_a_bit(large):
    arguments = fit_arguments(large[0], "poisson", FLAGS)
    assert run(*arguments).stdout == run(*arguments, "--model", "model.json").stdout != b""


def test_late_surprises_in_a_large_file(large):
    content = large[0].read_text()
    result = fit(saved(content + 'NA,1,x\n2,1,NA\n3,1,"a,b"\n'), "poisson", **FLAGS)
    assert result.groups.select("site", "raw").tail(2).rows() == [("NA", 2), ("a,b", 3)]
    assert result.model["rows"] == 500_002
    assert "row 500001, column 'cases', value 'two'" in refusal(saved(content + "two,1,x\n"), "poisson", **FLAGS)


@pytest.mark.parametrize("cell", ["1_0", "+-0"])
def test_a_large_file_has_the_same_numbers_as_a_small_one(large, cell):
    message = refusal(saved(large[0].read_text() + f"{cell},1,x\n"), "poisson", **FLAGS)
    assert f"row 500001, column 'cases', value '{cell}': this is not a number" in message


def test_an_output_never_replaces_an_input():
    os.symlink(saved(CLEAN), "link.csv")
    for flags in (
        dict(output="./rows.csv"),
        dict(output="link.csv"),
        dict(model="rows.csv"),
        dict(output="a.csv", model="a.csv"),
    ):
        assert "cannot write" in refusal("rows.csv", "poisson", **FLAGS, **flags)
    assert Path("rows.csv").read_text() == CLEAN
    assert sorted(os.listdir()) == ["link.csv", "rows.csv"]


def test_writing_to_standard_output_appends():
    with open(saved("earlier\n", "log.txt"), "a") as log:
        subprocess.run(
            ["conjugo", *fit_arguments(saved(CLEAN), "poisson", FLAGS), "-o", "/dev/stdout"], stdout=log, check=True
        )
    assert Path("log.txt").read_text().startswith("earlier\nsite,n,")


@pytest.mark.parametrize("output", ["out.csv", "out.parquet"])
def test_a_failed_write_leaves_the_old_file(large, output):
    def limit_file_size():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (10**6, 10**6))

    saved("old", output)
    done = run(
        *fit_arguments(large[0], "poisson", FLAGS), "-o", output, "--model", "m.json", preexec_fn=limit_file_size
    )
    assert done.returncode == 1 and b"cannot write" in done.stderr
    assert os.listdir() == [output] and Path(output).read_text() == "old"

"""Tables as people save or type them give the clean table's result, or a message that names the cause."""

import datetime
import gzip
import unicodedata
import zipfile
from pathlib import Path

import numpy as np
import openpyxl
import polars as pl
import pytest
from command import ROOT, fit, refusal, update
from pytest import approx

FILES = ROOT / "tests/data/files"
FLAGS = dict(by="site", value="cases", exposure="years")
CLEAN = (FILES / "clean.csv").read_text()
HEADER, BODY = CLEAN.split("\n", 1)
SEMICOLONS = (FILES / "semicolon-decimal-comma.csv").read_text()


def saved(content, name="rows.csv"):
    Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return name


@pytest.fixture
def clean():
    result = fit(FILES / "clean.csv", "poisson", **FLAGS)
    assert list(result["site"]) == ["north", "Tromsø", "007", "7", "1.10", "1.1"]
    assert list(result["size"]) == [143.25, 40.25, 12.5, 61, 1250.5, 55.5]
    return result.groups


NOTICES = {"total-row.csv": "totals", "missing-values.csv": "Skipped 2 rows"}
REFUSED = {
    "windows-1252.csv": "line 3 is not UTF-8. Name the file's encoding, as in --encoding",
    "dirty-cell.csv": "row 4, column 'years', value 'about 61'",
    "negative-count.csv": "row 4, column 'cases', value '-9'",
}


@pytest.mark.parametrize("name", sorted(path.name for path in FILES.glob("[a-z]*")))
def test_each_sample_has_its_outcome(clean, name):
    if name in REFUSED:
        assert REFUSED[name] in refusal(FILES / name, "poisson", **FLAGS)
        return
    result = fit(FILES / name, "poisson", **FLAGS)
    assert result.groups.equals(clean)
    assert NOTICES[name] in result.notices if name in NOTICES else result.notices == ""


FORMS = {
    "bars": CLEAN.replace(",", "|"),
    "spaces": CLEAN.replace(",", " "),
    "returns": CLEAN.replace("\n", "\r"),
    "no last line end": CLEAN.strip(),
    "trailing separators": HEADER + "\n" + BODY.replace("\n", ",\n"),
    "empty columns": "," + CLEAN.replace("\n", ",,\n,"),
    "sep line": "sep=;\n" + SEMICOLONS.lstrip("\ufeff"),
    "titles with commas": '# Cases, by site; "March"\n\nsite,north\n' + CLEAN,
    "wide title": "a,b,c,d,e,f\n" + CLEAN,
    "units": f"{HEADER}\n,count,yr\n{BODY}",
    "units with n": f"{HEADER}\nname,n,years\n{BODY}",
    "units in brackets": f"{HEADER}\n(name),,(years)\n{BODY}",
    "a note below": CLEAN + "\nSource: the register\n",
    "a total and a note": CLEAN + '\nTOTAL:,39,"1,563.0"\nSource: the register\n',
    "dots for thousands": SEMICOLONS.replace("1250,5", "1.250,5"),
    "spaces for thousands": SEMICOLONS.replace("1250,5", "1\u202f250,5"),
    "apostrophes": CLEAN.replace("1250.5", "1'250.5"),
    "quoted decimal commas": "\n".join(",".join(f'"{x}"' for x in line.split(";")) for line in SEMICOLONS[1:].split()),
    "no-break spaces": CLEAN.replace("north,5", "\u00a0north\u200b,5\u00a0"),
    "utf-16 big": b"\xfe\xff" + CLEAN.encode("utf-16-be"),
    "utf-32": CLEAN.encode("utf-32"),
    "compressed titles": gzip.compress((FILES / "title-rows.csv").read_bytes()),
}


@pytest.mark.parametrize("form", FORMS)
def test_each_form_gives_the_clean_result(clean, form):
    assert fit(saved(FORMS[form]), "poisson", **FLAGS).groups.equals(clean)


def test_an_encoding_is_named_and_never_guessed(clean):
    assert fit(FILES / "windows-1252.csv", "poisson", encoding="windows-1252", **FLAGS).groups.equals(clean)
    assert "--encoding" in refusal(saved(CLEAN.encode("utf-16-le")), "poisson", **FLAGS)
    assert fit("rows.csv", "poisson", encoding="utf-16le", **FLAGS).groups.equals(clean)
    assert "no encoding 'klingon'" in refusal("rows.csv", "poisson", encoding="klingon", **FLAGS)


def raws(content, family="normal", **flags):
    return list(fit(saved(content), family, value="y", precision=1, **flags)["raw"])


@pytest.mark.parametrize(("separator", "cell"), [(";", "1.250"), (";", "1,250"), ("\t", "1,250")])
def test_a_number_that_reads_two_ways_needs_the_flag(separator, cell):
    content = f"g{separator}y\na{separator}7\nb{separator}{cell}\n"
    assert f"row 2, column 'y', value '{cell}'" in (
        message := refusal(saved(content), "normal", value="y", precision=1)
    )
    assert "--decimal" in message
    marks = ["point", "comma"] if "." in cell else ["comma", "point"]
    assert [raws(content, decimal=mark)[1] for mark in marks] == [1.25, 1250]


def test_other_cells_settle_the_mark():
    assert raws("y\n1,250\n0,5\n\u22122,25\n") == [1.25, 0.5, -2.25]
    assert raws('y\n"1,250"\n"12,34,567"\n') == [1250, 1234567]
    assert "--decimal" in refusal(saved("g;y\na;1,5\nb;2.5\n"), "normal", value="y", precision=1)
    covariate = fit(saved("y;x\n1;0,5\n4;1,5\n2;2,25\n7;3\n"), "poisson", value="y", covariates="x").model[
        "coefficients"
    ]
    assert covariate[1]["at"] == approx(1.8125)


def test_a_bad_first_row_is_not_taken_for_units():
    assert "row 1, column 'y', value 'lots'" in refusal(saved("g,y\na,lots\nb,2\n"), "poisson", by="g", value="y")


def test_a_total_is_no_group_without_by_too():
    result = fit(FILES / "total-row.csv", "poisson", value="cases", exposure="years")
    assert len(result.groups) == 7 and "totals" in result.notices
    assert update(FILES / "total-row.csv", "poisson", value="cases", prior="shape=1,rate=1")["raw"] == approx(39 / 7)


def test_labels_are_normalised_and_case_is_noticed():
    labels = ["Åre", unicodedata.normalize("NFD", "Åre"), "åre", "한글" * 4, unicodedata.normalize("NFD", "한글" * 4)]
    for by in ("g", "g,h"):
        result = fit({"g": labels, "h": ["x"] * 5, "y": range(5)}, "poisson", by=by, value="y")
        assert result.groups.select("g", "n").rows() == [("Åre", 2), ("åre", 1), ("한글" * 4, 2)]
        assert "'Åre' and 'åre' of 'g' differ only in case" in result.notices


@pytest.mark.parametrize(
    ("label", "words"), [("", "no label in 'g'"), ("Total", "'Total' in 'g' is taken for a group")]
)
def test_a_doubtful_group_is_noticed(label, words):
    result = fit(saved(f"g,y\na,1\n{label},9\nb,3\n"), "poisson", by="g", value="y")
    assert list(result["raw"]) == [1, 9, 3] and words in result.notices


def test_names_in_another_case_in_typed_files(clean):
    table = pl.read_csv(FILES / "clean.csv", schema_overrides={"site": pl.String}).rename(
        lambda name: f" {name.upper()}"
    )
    table.write_parquet("rows.parquet")
    table.write_ndjson("rows.jsonl")
    for name in ("rows.parquet", "rows.jsonl"):
        assert fit(name, "poisson", **FLAGS).groups.equals(clean)
    assert raws("Y,y\n1,2\n3,4\n") == [2, 4]
    assert "more than one" in refusal(saved("AB,Ab\n1,2\n"), "poisson", value="ab")


def test_words_for_outcomes_and_angles():
    assert raws("y\nyes\nNo\nTRUE\nfalse\nY\n1\n", "binomial") == [1, 0, 1, 0, 1, 1]
    assert raws("y\nN\nnne\nWSW\n10°\n", "von-mises", units="degrees") == approx([0, 22.5, 247.5, 10])
    assert raws("y\nN\nSE\n", "axial", units="radians") == approx([0, 0.75 * np.pi])
    times = "y\n23:30\n6:00:36\n12:15 am\n1:30 PM\n"
    assert raws(times, "von-mises", units="hours") == approx([23.5, 6.01, 0.25, 13.5])
    for content, family, units in ((times, "von-mises", {"units": "degrees"}), ("y\n1\nyes\n", "poisson", {})):
        assert "not a number" in refusal(saved(content), family, value="y", precision=1, **units)


def test_hours_are_times_or_decimals_but_not_both():
    hours = dict(value="y", precision=1, units="hours")
    assert raws("y\n7\n7:30\n", "von-mises", units="hours") == approx([7, 7.5])
    message = refusal(saved("y\n23.30\n" + "1\n" * 5000 + "00:30\n"), "von-mises", **hours)
    assert "row 5002" in message and "times, such as '00:30', with decimals, such as '23.30'" in message


@pytest.mark.parametrize("late", ["\r\n", "\n   \n,,\n", "\nTotal,{},{}\n"])
def test_a_large_file_with_a_late_surprise(late):
    rows = 400_000
    content = HEADER + "\n" + "".join(f"site {i % 50},{i % 7},2.5\n" for i in range(rows))
    expected = fit(saved(content), "poisson", **FLAGS).groups
    messy = content[:-1] + late.format(sum(i % 7 for i in range(rows)), 2.5 * rows)
    assert fit(saved(messy), "poisson", **FLAGS).groups.equals(expected)
    european = "Title\n" + content.replace(",", ";").replace(".", ",")
    assert fit(saved(european), "poisson", **FLAGS).groups.equals(expected)


def workbook(**sheets):
    book = openpyxl.Workbook()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save("book.xlsx")
    return "book.xlsx"


CELLS = [[7 if site == "7" else site, int(y), float(e)] for site, y, e in (line.split(",") for line in BODY.split())]


def test_a_workbook(clean):
    rows = [["Cases by site"], [], ["Site", "Cases", "Years"], *CELLS, ["Total", 39, 1563]]
    assert fit(workbook(data=rows), "poisson", **FLAGS).groups.equals(clean)
    assert fit("-", "poisson", stdin=Path("book.xlsx").read_bytes(), **FLAGS).groups.equals(clean)
    assert "--sheet from 'notes', 'data'" in refusal(workbook(notes=[["hello"]], data=rows), "poisson", **FLAGS)
    assert fit("book.xlsx", "poisson", sheet="data", **FLAGS).groups.equals(clean)
    assert "no sheet 'dta'" in refusal("book.xlsx", "poisson", sheet="dta", **FLAGS)
    assert "workbook" in refusal(saved(Path("book.xlsx").read_bytes()[:900], "cut.xlsx"), "poisson", **FLAGS)


def test_a_workbooks_times_truths_and_inline_strings():
    rows = [["y", "z"], [datetime.time(23, 30), True], [datetime.time(6, 0), False]]
    assert list(fit(workbook(data=rows), "von-mises", value="y", units="hours", precision=1)["raw"]) == approx(
        [23.5, 6]
    )
    assert list(fit("book.xlsx", "binomial", value="z")["raw"]) == [1, 0]
    cells = [("g", "y"), ("a &amp; b", "3"), ("007", "5")]
    texts = ["".join(f'<c t="inlineStr"><is><t>{text}</t></is></c>' for text in row) for row in cells]
    inline = "".join(f"<row>{row}</row>" for row in texts)
    with zipfile.ZipFile("book.xlsx") as old, zipfile.ZipFile("inline.xlsx", "w") as new:
        for name in old.namelist():
            sheet = f"<worksheet><sheetData>{inline}</sheetData></worksheet>"
            new.writestr(name, sheet if name.endswith("sheet2.xml") else old.read(name))
    assert fit("inline.xlsx", "poisson", by="g", value="y").groups.select("g", "raw").rows() == [
        ("a & b", 3),
        ("007", 5),
    ]

"""Each kind of table goes in, and the same kind comes out."""

import datetime
import decimal
import sys
import tracemalloc

import conjugo
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from numpy.testing import assert_allclose
from scipy import stats

CODES = [0, 1, 2, 0, 3, 1, 2, 3]
ROWS = {"g": [f"site {code}" for code in CODES], "y": [3, 0, 11, 5, 2, 1, 7, 4], "e": [2.0, 1.5, 3, 4, 0.5, 1, 2, 2.5]}
SHAPES, RATES = 3 + np.bincount(CODES, ROWS["y"]), 2 + np.bincount(CODES, ROWS["e"])
KINDS = {dict: dict, pd.DataFrame: pd.DataFrame, pl.DataFrame: pl.DataFrame, pa.table: pa.Table}


def posterior(data, **options):
    options = dict(family="poisson", by="g", value="y", exposure="e", prior={"shape": 3, "rate": 2}) | options
    return conjugo.update(data, **options).groups


def assert_right(groups):
    assert_allclose(np.asarray(groups["estimate"]), SHAPES / RATES)
    assert_allclose(np.asarray(groups["upper"]), stats.gamma.isf(0.025, SHAPES) / RATES)


@pytest.mark.parametrize("make", KINDS)
def test_the_kind_that_came_in_goes_out(make):
    groups = posterior(make(ROWS))
    assert type(groups) is KINDS[make]
    assert list(np.asarray(groups["g"])) == [f"site {code}" for code in range(4)]
    assert_right(groups)


def test_lazy_frames_record_arrays_and_streams():
    assert_right(posterior(pl.LazyFrame(ROWS)))
    assert_right(posterior(pd.DataFrame(ROWS).to_records()))
    assert_right(posterior(pa.table(ROWS).to_reader(max_chunksize=3)))


LABELS = {
    "integers": [2**62 + code for code in CODES],
    "floats": [code / 2 for code in CODES],
    "dates": [datetime.date(2020, 1, 1 + code) for code in CODES],
    "times": [datetime.datetime(2020, 1, 1, code) for code in CODES],
    "decimals": [decimal.Decimal(code) / 4 for code in CODES],
    "with a null": [None if code == 1 else "é" * code + "a long label, past twelve bytes" for code in CODES],
}


@pytest.mark.parametrize("make", KINDS)
@pytest.mark.parametrize("kind", LABELS)
def test_labels_keep_their_type(make, kind):
    groups = posterior(make(ROWS | {"g": LABELS[kind]}))
    expected = make({"g": list(dict.fromkeys(LABELS[kind]))})["g"]
    assert list(expected) == list(groups["g"]) if make is dict else groups["g"].equals(expected)
    assert_right(groups)


@pytest.mark.parametrize("with_arrow", [True, False])
@pytest.mark.parametrize("label", ["category", "string", object])
@pytest.mark.parametrize("number", ["Int32", "Float64", "float32", "int64[pyarrow]", object])
def test_pandas_categorical_and_nullable_columns(label, number, with_arrow, monkeypatch):
    rows = {"g": [*ROWS["g"], "site 0"], "y": [*ROWS["y"], None], "e": [*ROWS["e"], 1]}
    frame = pd.DataFrame(rows).astype({"g": label, "y": number})
    if not with_arrow:
        monkeypatch.delitem(sys.modules, "pyarrow")
    with pytest.warns(conjugo.Notice, match="Skipped 1 row"):
        groups = posterior(frame)
    assert groups["g"].dtype == frame["g"].dtype
    assert_right(groups)


def test_chunks_slices_and_dictionaries():
    padded = pa.table({name: cells[:1] + cells for name, cells in ROWS.items()})
    labels = pa.chunked_array(
        [pa.array(part).dictionary_encode() for part in (ROWS["g"][:3], [], ROWS["g"][3:]) if part]
    )
    table = pa.Table.from_batches(padded.slice(1).to_batches(max_chunksize=2)).set_column(0, "g", labels)
    assert_right(posterior(table))
    frame = pl.concat([pl.DataFrame(ROWS)[:5], pl.DataFrame(ROWS)[5:]], rechunk=False)
    for dtype in (pl.Categorical, pl.Enum(sorted(set(ROWS["g"]), reverse=True))):
        groups = posterior(frame.with_columns(pl.col("g").cast(dtype)))
        assert groups["g"].dtype == dtype
        assert_right(groups)


@pytest.mark.parametrize("text", [pa.string(), pa.large_string(), pa.string_view(), "dictionary"])
def test_a_stream_of_structs_with_null_rows_offsets_and_empty_batches(text):
    """Under a null row the fields hold numbers, which must not be read."""
    long = {"g": [f"{label}, past twelve bytes" for label in ROWS["g"]]}
    rows = [dict(zip(ROWS, cells, strict=True)) for cells in zip(*(ROWS | long).values(), strict=True)]
    ghost, gap = {"g": "ghost", "y": 99, "e": 1.0}, {"g": "gap", "y": None, "e": 1.0}
    columns = pa.Table.from_pylist([ghost] * 14 + rows[:3] + [ghost, gap] + rows[3:]).combine_chunks()
    g, y, e = (column.chunk(0) for column in columns.columns)
    g = g.dictionary_encode() if text == "dictionary" else g.cast(text)
    mask = pa.array(np.arange(len(y) - 3) == 14)
    structs = pa.StructArray.from_arrays([g[3:], y[3:], e[3:]], list(ROWS), mask=mask)[11:]
    chunks = pa.chunked_array([structs[:0], structs[:6], structs[6:6], structs[6:]])

    class Stream:
        __arrow_c_stream__ = chunks.__arrow_c_stream__

    with pytest.warns(conjugo.Notice, match="Skipped 2 rows"):
        groups = posterior(Stream())
    assert list(groups["g"]) == list(dict.fromkeys(long["g"]))
    assert_right(groups)


def test_arrays_of_any_layout():
    matrix = np.array([ROWS["y"], ROWS["e"]]).T.copy()
    assert_right(posterior(ROWS | {"y": matrix[:, 0], "e": matrix[:, 1].astype(">f8")}))
    assert_right(posterior(ROWS | {"y": np.array(ROWS["y"], np.uint8), "e": np.array(ROWS["e"], np.float16)}))
    masked = {name: [*cells, cells[0]] for name, cells in ROWS.items()}
    with pytest.warns(conjugo.Notice, match="Skipped 1 row"):
        assert_right(posterior(masked | {"y": np.ma.array(masked["y"], mask=[0] * 8 + [1])}))


@pytest.mark.parametrize("make", KINDS)
def test_true_and_false_are_outcomes(make):
    groups = conjugo.update(make({"y": [True, False, True]}), family="binomial", value="y", prior="a=1,b=1").groups
    assert_allclose(np.asarray(groups["estimate"]), 3 / 5)


@pytest.mark.parametrize("make", [dict, pd.DataFrame])
def test_numbers_are_not_copied(make):
    data = make({"g": np.zeros(10**6, np.int32), "y": np.ones(10**6, np.int64), "e": np.ones(10**6)})
    posterior(data)
    tracemalloc.start()
    posterior(data)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 10**6


def test_a_result_lines_up_with_a_pandas_index():
    frame = pd.DataFrame({0: [3, None, 11, 5, 2]}, index=[9, 7, 5, 3, 1])
    with pytest.warns(conjugo.Notice):
        frame["raw"] = conjugo.fit(frame, family="poisson", value=0).groups["raw"]
    assert frame["raw"].equals(frame[0])


def test_what_has_no_value_is_null_or_nan():
    rows = {"y": [3, 0, 5], "e": [1.0, 0, 2]}
    options = dict(family="poisson", value="y", exposure="e")
    assert conjugo.fit(pl.DataFrame(rows), **options).groups["raw"].to_list() == [3, None, 2.5]
    assert np.isnan(conjugo.fit(rows, **options).groups["raw"][1])


@pytest.mark.parametrize("make", KINDS)
def test_a_column_of_vectors(make):
    points = stats.vonmises_fisher([0, 0, 1], 5, seed=1).rvs(8)
    options = dict(family="von-mises-fisher", by="g", precision=4, prior={"centre": [0, 0, 1], "strength": 2})
    groups = conjugo.update(
        make({"g": CODES, "v": points if make is dict else points.tolist()}), value="v", **options
    ).groups
    total = 4 * points[np.equal(CODES, 0)].sum(0) + [0, 0, 2]
    assert_allclose([np.asarray(groups[f"estimate_v_{j}"])[0] for j in (1, 2, 3)], total / np.linalg.norm(total))


@pytest.mark.parametrize("make", KINDS)
def test_text_is_a_factor_even_if_it_spells_numbers(make):
    rows = {"y": np.arange(12.0) % 5, "se": np.ones(12), "f": ["1", "2", "10"] * 4}
    model = conjugo.fit(make(rows), family="normal", value="y", se="se", covariates="f").model
    assert len([one for one in model.coefficients if "level" in one]) == 2


def test_a_name_may_hold_a_comma_or_clash_with_a_result():
    assert_right(posterior({"a,b": ROWS["g"]} | ROWS, by="a,b"))
    assert list(posterior(pd.DataFrame(ROWS | {"size": CODES}), by="size,g"))[:3] == ["size_group", "g", "n"]


@pytest.mark.parametrize(
    ("data", "options", "message"),
    [
        (ROWS | {"y": [1, -2] * 4}, {}, "row 2, column 'y', value '-2'"),
        (ROWS | {"y": ["1", "x"] * 4}, {}, "row 2, column 'y', value 'x'"),
        (ROWS | {"y": [1, 2]}, {}, "column 'y' has 2 rows"),
        (ROWS | {"e": np.ones((8, 2))}, {}, "one dimension"),
        (pd.DataFrame(ROWS), {"value": "yy"}, "no column 'yy'"),
        (pd.DataFrame(ROWS).iloc[:, [0, 1, 1, 2]], {}, "more than one column is named 'y'"),
        (pl.DataFrame(ROWS)[:0], {}, "no rows"),
        (None, {}, "no table"),
        (ROWS, {"levl": 0.9}, "Did you mean 'level'"),
        (ROWS, {"level": 95}, "`level` must lie between"),
        (ROWS, {"threads": 1.5}, "threads must be a whole number"),
        (ROWS, {"prior": None}, "update needs `prior`"),
    ],
)
def test_bad_input_is_a_value_error(data, options, message):
    with pytest.raises(ValueError, match=message):
        posterior(data, **options)


def test_what_is_no_table_is_a_type_error():
    with pytest.raises(TypeError, match="not a list"):
        posterior([1, 2])


@pytest.mark.parametrize("make", KINDS)
def test_durations_need_a_unit(make):
    with pytest.raises(ValueError, match="'e' holds durations"):
        posterior(make(ROWS | {"e": np.arange(1, 9).astype("timedelta64[ms]")}))

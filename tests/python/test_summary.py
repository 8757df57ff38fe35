"""Summaries in memory: however rows are split and merged, they give what one pass gives."""

import copy
import pickle
import subprocess
import threading
from pathlib import Path

import conjugo
import numpy as np
import polars as pl
import pytest
from command import run
from conjugo import Summary, fit, merge, summarize
from numpy.testing import assert_allclose, assert_array_equal
from summary_support import FAMILIES, OWN, assert_same_model, assert_same_table, frame_of, rows_of, split

pytestmark = pytest.mark.filterwarnings("ignore::conjugo.Notice")

ROWS = rows_of(1)
RATES = dict(family="poisson", by="g", value="count", exposure="total")


def merged_at_random(rows, options, random):
    """By a random tree of merges, whose leaves may grow by `add`."""
    pool = []
    for part in split(rows, random.integers(2, 9), random):
        if pool and random.random() < 0.3:
            pool[-1].add(part)
        else:
            pool.append(summarize(part, **options))
    while len(pool) > 1:
        random.shuffle(pool)
        count = random.integers(2, len(pool) + 1)
        pool[:count] = [merge(*pool[:count])]
    return pool[0]


def assert_splits_agree(rows, options, seed, trials=3, tolerance=1e-10, model_tolerance=1e-10):
    expected = fit(rows, **options)
    random = np.random.default_rng(seed)
    for _ in range(trials):
        found = fit(merged_at_random(rows, options, random))
        assert_same_table(found.groups, expected.groups, tolerance=tolerance)
        assert_same_model(found.model, expected.model, model_tolerance)
    return expected


@pytest.mark.parametrize("seed", [1, 2])
@pytest.mark.parametrize("family", conjugo.families())
def test_any_split_and_order_gives_the_one_pass_fit(family, seed):
    assert_splits_agree(rows_of(seed), dict(family=family, by="g", **FAMILIES[family]), seed)


def test_so_does_a_family_of_formulas():
    """Its quadrature magnifies the rounding of the sums."""
    options = dict(family=OWN, by="g", value="real", precision=2)
    assert_splits_agree(rows_of(3, 6, 4), options, 3, trials=1, tolerance=1e-8, model_tolerance=1e-6)


HARD = {
    "normal near 1e9": (pl.col("real") + 1e9, dict(family="normal")),
    "normal near 1e9 with errors": (pl.col("real") + 1e9, dict(family="normal", se="positive")),
    "gamma near 1e9": (pl.col("positive") * 1e9, dict(family="gamma")),
    "counts near 1e9": ((1e9 + 2e4 * pl.col("real")).round(), dict(family="poisson")),
    "successes near 1e9": ((1e9 + 2e4 * pl.col("real")).round(), dict(family="binomial", precision=4e9)),
    "hyperbola at 250": (pl.col("real") + 250, dict(family="hyperbola")),
    "hyperbola at -1e4": (pl.col("real") - 1e4, dict(family="hyperbola")),
    "weights": (pl.col("real"), dict(family="normal", weight="positive")),
    "missing values": (pl.when(pl.col("other") < 1).then("real"), dict(family="normal")),
    "covariates": (pl.col("count"), dict(family="binomial", trials="total", covariates="x,kind")),
}


@pytest.mark.parametrize("case", HARD)
def test_so_do_hard_tables(case):
    value, options = HARD[case]
    assert_splits_agree(rows_of(4, 40).with_columns(y=value), dict(by="g", value="y", **options), 4)


def test_so_does_a_table_that_is_searched_by_subsamples():
    assert_splits_agree(rows_of(5, 6000, 3), RATES, 5, trials=1)


@pytest.mark.parametrize(
    ("key", "options"),
    [("dispersion", RATES | {"value": "clumped"}), ("spreads", dict(family="normal", by="g", value="uneven"))],
)
def test_the_checks_of_replicates_fire_alike(key, options):
    assert key in assert_splits_agree(rows_of(6, 200), options, 6).model


def test_states_are_the_sums_that_the_docs_name():
    random = np.random.default_rng(7)
    group = np.unique(ROWS["g"].to_numpy(), return_inverse=True)[1]
    count, total, real, degrees = (ROWS[name].to_numpy() for name in ("count", "total", "real", "degrees"))

    def sums(cells):
        return np.bincount(group, cells)

    def states(family):
        summary = merged_at_random(ROWS, dict(family=family, by="g", **FAMILIES[family]), random)
        return frame_of(summary.table).sort("g")

    poisson, normal, circle, hyperbola = map(states, ["poisson", "normal", "von-mises", "hyperbola"])
    assert poisson.columns == ["g", "n", "size", "state_1", "log_base", "residual", "extra"]
    assert_array_equal(poisson.select("n", "size", "state_1"), np.c_[sums(None), sums(total), sums(count)])
    rate = (sums(count) / sums(total))[group]
    assert_allclose(poisson["extra"], sums(total * (count / total - rate) ** 2), 1e-12)
    mean = sums(real) / sums(None)
    assert_allclose(normal["state_1"], mean, 1e-12)
    assert_allclose(normal["residual"], sums((real - mean[group]) ** 2) / 2, 1e-12)
    assert_allclose(circle["state_1"] * circle["state_2"], sums(np.cos(np.radians(degrees))), atol=1e-12)
    assert_allclose(circle["state_1"] * circle["state_3"], sums(np.sin(np.radians(degrees))), atol=1e-12)
    assert_allclose(hyperbola["state_1"] * hyperbola["state_2"].exp(), sums(np.exp(real)), 1e-12)


@pytest.mark.parametrize("family", [name for name in conjugo.families() if name != "variance"])
def test_decay_is_a_weight_on_the_older_rows(family):
    options = dict(family=family, by="g", **FAMILIES[family])
    days = [ROWS[:40], ROWS[40:80], ROWS[80:]]
    expected = fit(ROWS.with_columns(w=np.repeat([0.64, 0.8, 1], 40)), weight="w", **options)
    stream = summarize(days[0], **options)
    for day in days[1:]:
        stream.add(day, decay=0.8)
    for summary in (stream, merge(*(summarize(day, **options) for day in days), decay=0.8)):
        found = fit(summary)
        assert summary.metadata["discounted"]
        assert_same_table(found.groups, expected.groups)
        assert_same_model(found.model, expected.model)


def test_variances_of_replicates_cannot_decay():
    with pytest.raises(ValueError, match="decay"):
        merge(summarize(ROWS, family="variance", by="g", value="real"), decay=0.5)


PRIOR = {"shape": 3, "rate": 20}
OTHER_VERBS = {
    "rank": {},
    "check": dict(replicates=5),
    "update": dict(prior=PRIOR, next_precision=10),
    "risk": dict(prior=PRIOR),
    "compare": dict(groups=["group 1", "group 2"]),
    "predict": dict(prior=PRIOR, next_precision=10),
    "borrow": dict(components=1),
}


@pytest.mark.parametrize("verb", OTHER_VERBS)
def test_the_other_verbs_take_summaries(verb):
    function, options = getattr(conjugo, verb), OTHER_VERBS[verb]
    found = function([summarize(ROWS[:50], **RATES), summarize(ROWS[50:], **RATES)], **options)
    assert_same_table(found.table, function(ROWS, **RATES, **options).table, by=None)


def test_a_fit_may_use_fewer_covariates_than_are_stored():
    summary = summarize(ROWS, covariates=["x", "kind"], **RATES)
    assert_same_table(fit(summary, covariates="kind").groups, fit(ROWS, covariates="kind", **RATES).groups)
    assert_same_table(fit(summary, covariates=[]).groups, fit(ROWS, **RATES).groups)
    with pytest.raises(ValueError, match="other"):
        fit(summary, covariates="other")


def test_a_failed_add_changes_nothing():
    summary = summarize(ROWS, **RATES)
    before = pickle.dumps(summary)
    for bad in ({"g": ["new", "group 1"], "count": [1, -1], "total": [1, 1]}, {"g": ["new"]}, None):
        with pytest.raises(ValueError):
            summary.add(bad, decay=0.5)
    with pytest.raises(ValueError, match="decay"):
        summary.add(ROWS, decay=0)
    assert pickle.dumps(summary) == before


def test_copies_tables_and_merges_are_apart_from_their_source():
    summary = summarize(ROWS, **RATES)
    table, others = summary.table, [copy.copy(summary), pickle.loads(pickle.dumps(summary)), merge(summary)]
    plot = fit(summary).plot("funnel")
    summary.add(ROWS)
    assert [other.metadata["rows"] for other in others] == [120] * 3 and summary.metadata["rows"] == 240
    assert table["state_1"].sum() == ROWS["count"].sum() and repr(plot) == "Plot(funnel)"


def test_threads_may_share_summaries():
    first, second = summarize(ROWS[:60], **RATES), summarize(ROWS[60:], **RATES)

    def work(one, other):
        for _ in range(20):
            one.add(ROWS)
            merge(one, other, allow_repeats=True)

    threads = [threading.Thread(target=work, args=pair) for pair in [(first, second), (second, first)] * 2]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert first.table["state_1"].sum() + second.table["state_1"].sum() == 81 * ROWS["count"].sum()


def test_a_column_of_vectors_is_added_as_it_was_summarized():
    rows = {"g": ROWS["g"].to_numpy(), "v": ROWS.select("real", "other", "positive").to_numpy()}
    options = dict(family="von-mises-fisher", by="g", value="v")
    summary = summarize({name: cells[:50] for name, cells in rows.items()}, **options)
    summary.add({name: cells[50:] for name, cells in rows.items()})
    assert_same_table(fit(summary).groups, fit(rows, **options).groups)


def test_what_cannot_be_merged_or_saved_is_refused():
    summary = summarize(ROWS, **RATES)
    with pytest.raises(ValueError, match="twice"):
        merge(summary, summary)
    with pytest.raises(TypeError, match="Summary.add"):
        merge(summary, ROWS)
    with pytest.raises(ValueError, match="exposure"):
        fit(summary, exposure="positive")
    mine = conjugo.OwnFamily(h=lambda x: (x, 1), f=lambda x: (-x, x * x / 2), domain=(-9, 9))
    with pytest.raises(ValueError, match="formulas"):
        summarize(ROWS, family=mine, by="g", value="real", precision=1).save("mine.parquet")
    assert list(Path().iterdir()) == []


def test_a_save_does_not_lose_what_another_writer_added():
    summarize(ROWS[:40], **RATES).save("history.parquet")
    ours, theirs = Summary.load("history.parquet"), Summary.load(Path("history.parquet"))
    for rows in (ROWS[40:60], ROWS[60:80]):
        theirs.add(rows)
        theirs.save("history.parquet")
    ours.add(ROWS[80:])
    with pytest.raises(ValueError, match="Merge it in"):
        ours.save("history.parquet")
    assert fit("history.parquet").model.rows == 80


IN_R = """
for (name in commandArgs(TRUE)) {
  conjugo::write_summary(conjugo::read_summary(paste0(name, ".parquet")), paste0(name, ".r.parquet"))
}
"""


def test_files_cross_between_the_languages_bit_for_bit():
    rows = ROWS.with_columns(pl.col("g").replace({"group 1": "Zürich", "group 2": "007", "group 3": ""}))
    cases = {family: dict(family=family, by="g", **options) for family, options in FAMILIES.items()}
    cases["own"] = dict(family=OWN, by="g", value="real", precision=2)
    cases["covariates"] = RATES | dict(by=["g", "total"], exposure="positive", covariates="x,kind")
    cases["rows"] = dict(family="normal", value="real", se="positive", covariates="x,kind")
    summaries = {name: summarize(rows, **options) for name, options in cases.items()}
    summaries["empty"] = summarize(rows[:0], **RATES)
    for name, summary in summaries.items():
        summary.save(f"{name}.parquet")
    subprocess.run(["Rscript", "-e", IN_R, *summaries], check=True)
    for name, summary in summaries.items():
        assert pl.read_parquet(f"{name}.r.parquet").schema == pl.read_parquet(f"{name}.parquet").schema
        assert run("merge", f"{name}.r.parquet", "-o", f"{name}.command.parquet").returncode == 0
        back = Summary.load(f"{name}.command.parquet")
        assert back.metadata == summary.metadata
        assert frame_of(back.table).equals(frame_of(summary.table))

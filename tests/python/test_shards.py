"""The fit from sums over shards, which Spark runs, in one process and beside conjugo.fit."""

import json
from pathlib import Path

import conjugo
import numpy as np
import polars as pl
import pytest
from conjugo import _core
from shard_tables import FAMILIES, GROUPS, TOLERANCE, assert_same_fit, rows_of

pytestmark = pytest.mark.filterwarnings("ignore::conjugo.Notice")
ROOT = Path(__file__).parents[2]
# Finite differences amplify rounding. One machine moves by as much when its rows are reversed.
DIFFERENCED = 1e-6


def sharded(table, shards=3, cuts=(0, 0.2, 0.2, 0.7, 1), **options):
    """The groups, and what the driver learned. One partition is empty, and so is one shard."""

    def call(function, **arguments):
        return _core.call(f"shard_{function}", {"options": options, "columns": table.columns, **arguments})

    def split(rows, buckets):
        return call("split", select=lambda is_label: rows.select(*is_label).__arrow_c_stream__(), buckets=buckets)

    def ask(question):
        return [call("answer", question=question, numbers=one["numbers"], index=j) for j, one in enumerate(joined)]

    by = call("columns")["by"]
    ends = [round(cut * len(table)) for cut in cuts]
    parts = [split(table[a:b], shards if by else 1) for a, b in zip(ends, ends[1:], strict=False)]
    joined = [call("join", parts=list(some)) for some in (zip(*parts, strict=True) if by else parts)]
    joined.insert(1, call("join", parts=[]))
    found = call("fit", ask=ask)
    pieces = [call("estimates", conclusion=found["conclusion"], **one, index=j) for j, one in enumerate(joined)]
    pieces.append(call("estimates", conclusion=found["conclusion"], numbers=None, labels=None, index=0))
    frames = [pl.DataFrame(piece, schema_overrides=dict.fromkeys(by, pl.String)) for piece in pieces]
    assert frames[-1].is_empty()
    return conjugo.Fit(pl.concat(frames), found["account"], found["notices"], True, found["model"], None)


def check(table, tolerance=TOLERANCE, node_tolerance=TOLERANCE, **options):
    result = sharded(table, **options)
    options = {name: value for name, value in options.items() if name not in ("shards", "cuts")}
    assert_same_fit(result, result.groups, conjugo.fit(table, **options), options.get("by"), tolerance, node_tolerance)
    return result.model


def test_every_family_has_a_table():
    assert set(FAMILIES) == set(conjugo.families())


@pytest.mark.parametrize("family", FAMILIES)
def test_each_family_by_label(family):
    table, options = rows_of(family)
    check(table, by="g", **options)


@pytest.mark.parametrize("family", FAMILIES)
def test_each_family_with_a_row_for_a_group(family):
    table, options = rows_of(family, replicates=False)
    check(table, **options)


@pytest.mark.parametrize("groups", [7, 300])
@pytest.mark.parametrize("family", FAMILIES)
def test_small_tables(family, groups):
    table, options = rows_of(family, groups)
    check(table, by="g", shards=9, node_tolerance=DIFFERENCED if groups == 7 else TOLERANCE, **options)


def test_a_family_of_ones_own():
    table, _ = rows_of("gamma", 40)  # quadrature takes minutes for thousands
    family = json.loads((ROOT / "examples/power-five-halves.json").read_text())
    check(table, DIFFERENCED, DIFFERENCED, family=family, by="g", value="x", precision=4)


@pytest.mark.parametrize("method", ["ml", "reml", "adm"])
@pytest.mark.parametrize("family", ["normal", "poisson", "binomial"])
def test_each_method(family, method):
    table, options = rows_of(family)
    check(table, by="g", method=method, **options)


@pytest.mark.parametrize("method", ["bayes", "ml"])
@pytest.mark.parametrize("family", ["normal", "poisson", "binomial", "von-mises", "von-mises-fisher"])
def test_covariates_and_factors(family, method):
    table, options = rows_of(family, slope=0.3)
    model = check(table, by="g", covariates=["z", "region"], factors="batch", method=method, **options)
    assert len(model.coefficients) > 4


def test_covariates_with_a_row_for_a_group_and_a_level_in_one_partition():
    table, options = rows_of("poisson", replicates=False, slope=0.3)
    check(table.sort("region", descending=True), covariates=["z", "region"], baselines={"region": "r1"}, **options)


def effects(random, kind):
    if kind == "heavy tails":
        return 0.2 * random.standard_t(3, GROUPS).clip(-20, 20)
    if kind == "outliers":
        return random.normal(0, 0.2, GROUPS) + 3 * (np.arange(GROUPS) % 2000 == 7)
    return random.normal(0, 0.15, GROUPS) + 1.5 * (random.random(GROUPS) < 0.3)


@pytest.mark.parametrize("kind", ["heavy tails", "outliers", "two kinds"])
@pytest.mark.parametrize("family", ["normal", "poisson"])
def test_mixtures(family, kind):
    table, options = rows_of(family, effects=effects(np.random.default_rng(1), kind), scale=10)
    assert len(check(table, by="g", **options).components) > 1


@pytest.mark.parametrize("family", ["von-mises", "multinomial", "von-mises-fisher"])
def test_mixtures_of_directions_and_vectors(family):
    table, options = rows_of(family, effects=effects(np.random.default_rng(1), "two kinds") * 1.5, scale=3)
    assert len(check(table, by="g", **options).components) > 1


@pytest.mark.parametrize(("family", "groups"), [("normal", 12_000), ("poisson", 12_000), ("poisson", 110_000)])
def test_a_large_mixture_whose_shards_are_small(family, groups):
    random = np.random.default_rng(3)
    size = random.lognormal(2, 0.5, groups)
    effect = random.normal(0, 0.2, groups) + 1.2 * (random.random(groups) < 0.3)
    x = random.poisson(size * np.exp(effect)) if family == "poisson" else random.normal(effect, size**-0.5)
    model = check(pl.DataFrame({"x": x, "size": size}), family=family, value="x", precision="size")
    assert len(model.components) > 1


def test_the_size_trend():
    random = np.random.default_rng(2)
    exposure = random.lognormal(2, 1, GROUPS)
    table = pl.DataFrame({"y": random.poisson(exposure**1.3 * random.gamma(5, 0.2, GROUPS)), "e": exposure})
    assert check(table, family="poisson", value="y", exposure="e").size_trend


def test_dispersion():
    table, options = rows_of("poisson")
    assert check(table.with_columns(pl.col("x") * 3), by="g", **options).dispersion > 2


@pytest.mark.parametrize("family", ["normal", "von-mises"])
def test_unequal_spreads(family):
    random = np.random.default_rng(3)
    group = random.permutation(np.repeat(np.arange(GROUPS), 5))
    values = random.normal(random.normal(1, 0.3, GROUPS)[group], random.lognormal(-1.5, 0.6, GROUPS)[group])
    units = "radians" if family == "von-mises" else None
    assert check(pl.DataFrame({"g": group, "x": values}), family=family, by="g", value="x", units=units).spreads


@pytest.mark.parametrize("most", [1, 4, 60, 100_000])
def test_few_and_many_distinct_counts(most):
    random = np.random.default_rng(4)
    trials = random.integers(1, most + 1, 4 * GROUPS)
    table = pl.DataFrame({"y": random.binomial(trials, random.beta(3, 9, len(trials))), "n": trials})
    check(table, family="binomial", value="y", trials="n")


def test_more_groups_than_the_driver_samples():
    table, options = rows_of("poisson", 150_000, replicates=False)
    check(table, by="g", **options)


@pytest.mark.parametrize("components", [1, 2])
@pytest.mark.parametrize("family", ["poisson", "gamma"])
def test_a_table_that_one_machine_fits_on_a_grid(family, components):
    effects = np.random.default_rng(1).standard_t(4, 150_000).clip(-9, 9) / 3
    table, options = rows_of(family, len(effects), replicates=False, effects=effects)
    options |= {"precision": "e"} if family == "gamma" else {}
    check(table, by="g", components=components, size_trend="on", **options)


@pytest.mark.parametrize("method", ["bayes", "ml"])
def test_groups_that_do_not_differ(method):
    table, options = rows_of("poisson", effects=np.zeros(GROUPS))
    check(table, by="g", method=method, **options)
    check(table.with_columns(x=0), by="g", method=method, **options)


@pytest.mark.parametrize("family", ["normal", "binomial"])
def test_thresholds_and_false_discoveries(family):
    table, options = rows_of(family)
    options |= {"by": "g", "above": 0.55}
    check(table, **options)
    ours, theirs = (fit(table, fdr=0.1, **options).groups.sort("g") for fit in (sharded, conjugo.fit))
    assert 0 < ours["flagged"].sum() == theirs["flagged"].sum() < GROUPS
    # Groups that tie at the cut are flagged in their order, which shards do not keep.
    cut = theirs.filter(pl.col("flagged") == 1)["lfsr"].max()
    assert np.allclose(theirs.filter(ours["flagged"] != theirs["flagged"])["lfsr"], cut, rtol=TOLERANCE, atol=0)


def test_weights_two_labels_missing_cells_and_chosen_columns():
    table, options = rows_of("poisson")
    table = table.with_columns(x=pl.when(pl.int_range(pl.len()) % 97 > 0).then("x"), w=pl.col("e") % 1)
    more = {"weight": "w", "level": 0.8, "interval": "highest-density", "columns": ["estimate", "upper"]}
    assert check(table, by=["region", "g"], **options, **more).rows_skipped > 0
    check(table, **options)


def test_the_number_of_shards_makes_no_difference():
    table, options = rows_of("normal")
    for shards in (1, 40):
        check(table, by="g", shards=shards, cuts=np.linspace(0, 1, 12), **options)


@pytest.mark.parametrize(
    ("change", "options"),
    [
        ({}, {"value": "absent"}),
        ({}, {"family": "poison"}),
        ({}, {"level": 2}),
        ({}, {"columns": ["absent"]}),
        ({"x": -1}, {}),
        ({"x": float("nan")}, {}),
        ({"x": pl.lit(None, pl.Int64)}, {}),
        ({"z": 1.0}, {"covariates": "z"}),
        ({"twice": 2 * pl.col("z")}, {"covariates": ["z", "twice"]}),
    ],
)
def test_bad_input_is_refused_as_on_one_machine(change, options):
    table, usual = rows_of("poisson")
    table, options = table.with_columns(**change), usual | options
    with pytest.raises(ValueError) as alone:
        conjugo.fit(table, by="g", **options)
    with pytest.raises(ValueError) as in_shards:
        sharded(table, by="g", **options)
    assert str(in_shards.value) == str(alone.value)


def test_a_covariate_that_differs_between_a_groups_partitions_is_refused():
    table = pl.DataFrame({"g": ["a", "b", "c"] * 2, "y": [1, 2, 3, 4, 5, 6], "z": [1, 2, 3, 1, 2, 4]})
    with pytest.raises(ValueError, match="'z'"):
        sharded(table, cuts=(0, 0.5, 1), family="poisson", by="g", value="y", covariates="z")

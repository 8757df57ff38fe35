"""conjugo.spark on a standalone master with two workers, beside conjugo.fit."""

import datetime
import re
from decimal import Decimal
from pathlib import Path

import conjugo
import conjugo.spark
import numpy as np
import polars as pl
import pytest
from pyspark.ml.functions import array_to_vector
from pyspark.sql import functions
from shard_tables import assert_same_fit, rows_of

from cluster import standalone

pytestmark = pytest.mark.filterwarnings("ignore::conjugo.Notice")
ROOT = Path(__file__).parents[2]


def frame_of(session, table):
    """Three partitions, in order."""
    session.conf.set("spark.sql.execution.arrow.localRelationThreshold", 0)
    session.conf.set("spark.sql.execution.arrow.maxRecordsPerBatch", len(table) // 3 + 1)
    frame = session.createDataFrame(table.to_arrow(compat_level=pl.CompatLevel.oldest()))
    session.conf.set("spark.sql.execution.arrow.maxRecordsPerBatch", 1000)
    return frame


def check(frame, table, shards=None, **options):
    result = conjugo.spark.fit(frame, shards=shards, **options)
    options.pop("model", None)
    assert_same_fit(result, pl.from_arrow(result.groups.toArrow()), conjugo.fit(table, **options), options.get("by"))
    return result


def one_huge_group_and_a_model_file(session):
    table, options = rows_of("poisson")
    huge = table.sample(200_000, with_replacement=True, seed=1).with_columns(g=pl.lit("huge"))
    table = pl.concat([table, huge]).sample(fraction=1, shuffle=True, seed=2).rename({"e": "years.lived"})
    options |= {"exposure": "years.lived", "plain": True}
    result = check(frame_of(session, table), table, 2, by="g", model="model.json", **options)
    assert conjugo.Model.load("model.json") == result.model


def a_row_for_a_group(session):
    table, options = rows_of("binomial", replicates=False)
    table = table.with_columns(x=pl.when(pl.int_range(pl.len()) % 97 > 0).then("x"))
    frame = frame_of(session, table)
    empty_partition = frame.where("e < 0").coalesce(1)
    with pytest.warns(conjugo.Notice, match="Skipped 52"):
        result = conjugo.spark.fit(empty_partition.union(frame.coalesce(2)), **options)
    assert_same_fit(result, pl.from_arrow(result.groups.toArrow()), conjugo.fit(table, **options), None)


def vectors(session):
    table, options = rows_of("multinomial", 30)
    table = table.select("g", v=pl.concat_list(options["value"]))
    frame = frame_of(session, table).coalesce(1)
    options = {"family": "multinomial", "by": "g", "value": "v", "plain": True}
    check(frame.withColumn("v", array_to_vector("v")), table, 1, **options)
    with pytest.raises(ValueError, match="vectors of 3 and of 2"):
        conjugo.spark.fit(frame.union(frame.withColumn("v", functions.slice("v", 1, 2))), **options)


def typed_labels_and_a_familys_file(session):
    session.conf.set("spark.sql.session.timeZone", "Europe/London")
    session.conf.set("spark.sql.legacy.timeParserPolicy", "LEGACY")
    session.conf.set("spark.sql.execution.arrow.useLargeVarTypes", "true")
    repeated_hour = [datetime.datetime(2024, 10, 27, hour, 30, 0, 123457, tzinfo=datetime.UTC) for hour in (0, 1)]
    labels = (2**62 + 1, 0.1, True, datetime.date(2024, 2, 29), Decimal("1.50"), b"\xff\x00", "é")
    rows = [(*labels, repeated_hour[0], 1.0), (*labels, repeated_hour[1], 2.0), (*[None] * 8, 4.0)]
    schema = "a long, b float, c boolean, d date, e decimal(5,2), f binary, raw string, h timestamp, x double"
    frame = session.createDataFrame(rows, schema).coalesce(1)
    family = ROOT / "examples/power-five-halves.json"
    groups = conjugo.spark.fit(frame, shards=1, family=family, by=frame.columns[:-1], value="x", precision=4).groups
    found = groups.select(*groups.columns[:8], "raw").toDF(*frame.columns)
    assert found.dtypes == frame.dtypes
    assert sorted(found.collect(), key=lambda row: row.x) == frame.collect()
    session.conf.unset("spark.sql.legacy.timeParserPolicy")
    session.conf.unset("spark.sql.execution.arrow.useLargeVarTypes")


def bad_input(session):
    rates = {"family": "poisson", "by": "id", "value": "y"}
    frame = session.range(0, 100, 1, 2).selectExpr("id", "if(id = 53, -1, 2) as y", "array(id) as list")
    with pytest.raises(ValueError, match=r"partition 1\b.*row 4\b.*'y'"):
        conjugo.spark.fit(frame, **rates)
    for options, message in [({"report": "a.html"}, "report"), ({"by": "absent"}, "absent"), ({"by": "list"}, "array")]:
        with pytest.raises(ValueError, match=message):
            conjugo.spark.fit(frame, **rates | options)
    with pytest.raises(ValueError, match="no rows"):
        conjugo.spark.fit(frame.limit(0), family="poisson", value="y")
    with pytest.raises(TypeError, match="Spark DataFrame"):
        conjugo.spark.fit({"y": np.ones(3)}, **rates)


def an_executor_is_killed(cluster, monkeypatch):
    """After the second pass, when it holds a shard and a part of the shuffle."""
    ask, passes = conjugo.spark._ask, []
    victim = cluster.executors()[0]

    def ask_and_kill(*arguments):
        passes.append(ask(*arguments))
        if len(passes) == 2:
            victim.kill()
            victim.wait(30)
        return passes[-1]

    table, options = rows_of("normal")
    with monkeypatch.context() as patch:
        patch.setattr(conjugo.spark, "_ask", ask_and_kill)
        check(frame_of(cluster.session, table), table, 2, by="g", **options)
    assert len(passes) > 2 and not victim.is_running()


def the_docs_example(capsys):
    code = "".join(re.findall(r"```py\n(.*?)```", (ROOT / "docs/spark.md").read_text(), re.DOTALL))
    Path("examples").symlink_to(ROOT / "examples")
    capsys.readouterr()
    exec(code, {})
    assert capsys.readouterr().out.split() == " ".join(re.findall(r"^#>(.*)", code, re.MULTILINE)).split() != []


def test_a_cluster_gives_what_one_machine_does(tmp_path, monkeypatch, capsys):
    """One test, so that parallel runs start one cluster."""
    monkeypatch.chdir(tmp_path)
    with standalone(tmp_path, quick_start=True) as cluster:
        one_huge_group_and_a_model_file(cluster.session)
        a_row_for_a_group(cluster.session)
        vectors(cluster.session)
        typed_labels_and_a_familys_file(cluster.session)
        bad_input(cluster.session)
        the_docs_example(capsys)
        an_executor_is_killed(cluster, monkeypatch)

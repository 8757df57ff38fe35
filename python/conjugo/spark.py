"""`conjugo.fit` on a Spark DataFrame. The groups stay on the executors, which return sums over them."""

from __future__ import annotations

import json
import os
import warnings
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from operator import itemgetter
from typing import TYPE_CHECKING, Any, NamedTuple

try:
    import pyarrow as pa
    from pyspark import RDD, StorageLevel, TaskContext
    from pyspark.sql import Column, DataFrame, SparkSession, functions, types
    from pyspark.sql.pandas.types import from_arrow_schema
except ModuleNotFoundError as error:
    raise ModuleNotFoundError(
        f"conjugo.spark needs {error.name}: pip install 'conjugo[spark]'", name=error.name
    ) from None

from conjugo import _core
from conjugo._results import Fit, Notice
from conjugo._verbs import families

if TYPE_CHECKING:
    from typing_extensions import Unpack

    from conjugo._options import FitOptions

__all__ = ["fit"]

# Each partition sends a part to each shard, so their product has to be bounded.
_MOST_SHARDS = 2048
_BATCH_ROWS = 65536
_PART = pa.schema({"key": pa.int64(), "source": pa.int32(), "part": pa.binary(), "error": pa.string()})
_JOINED = pa.schema({"numbers": pa.binary(), "labels": pa.binary(), "source": pa.int32(), "error": pa.string()})


class _Refusal(NamedTuple):
    """Bad input travels as a result, since Spark would retry an exception and then bury its message."""

    partition: int
    message: str


class _Shard(NamedTuple):
    place: int
    numbers: bytes
    labels: bytes = b""
    refusal: _Refusal | None = None


@dataclass(frozen=True)
class _Job:
    """What an executor must know."""

    options: dict[str, Any]
    columns: list[str]
    vector: str | None  # the column of arrays whose elements are the values

    def call(self, function: str, **arguments: Any) -> Any:
        return _core.call(f"shard_{function}", {"options": self.options, "columns": self.columns, **arguments})

    def named(self, batch: Any, names: list[str]) -> dict[str, Any]:
        columns = dict(zip(names, batch.columns, strict=True))
        if self.vector is not None:
            from pyarrow import compute

            vectors, coordinates = columns[self.vector], self.options["value"]
            for length in vectors.value_lengths().drop_null().unique().to_pylist():
                if length != len(coordinates):
                    raise ValueError(
                        f"column {self.vector!r} has vectors of {len(coordinates)} and of {length} numbers."
                    )
            columns |= {name: compute.list_element(vectors, j) for j, name in enumerate(coordinates)}
        return columns

    def split(self, names: list[str], keys: list[int], batches: Iterable[Any]) -> Iterator[Any]:
        batches = iter(batches)
        first = next(batches, None)
        if first is None:
            return
        failures: list[Exception] = []  # Arrow's stream would pass on only their text

        def select(is_label: dict[str, bool]) -> object:
            def chosen(batch: Any) -> Any:
                columns = self.named(batch, names)
                return pa.record_batch({name: columns[name] for name in is_label})

            def stream() -> Iterator[Any]:
                yield head
                try:
                    yield from map(chosen, batches)
                except Exception as failure:
                    failures.append(failure)

            head = chosen(first)
            return pa.RecordBatchReader.from_batches(head.schema, stream()).__arrow_c_stream__()

        context = TaskContext.get()
        assert context is not None
        source = context.partitionId()
        try:
            parts = self.call("split", select=select, buckets=len(keys))
            if failures:
                raise failures[0]
        except ValueError as refusal:
            yield pa.record_batch([[keys[0]], [source], [None], [str(refusal)]], _PART)
            return
        for key, part in zip(keys, parts, strict=True):
            yield pa.record_batch([[key], [source], [part], [None]], _PART)

    def join(self, batches: Iterable[Any]) -> Iterator[Any]:
        # Sums depend on their order, and a shard that is computed again must have the same bits.
        rows = sorted((row for batch in batches for row in batch.to_pylist()), key=itemgetter("source", "key"))
        joined = next((row for row in rows if row["error"] is not None), None)
        if joined is None:
            try:
                joined = self.call("join", parts=[row["part"] for row in rows])
            except ValueError as error:
                joined = {"source": -1, "error": str(error)}
        yield pa.RecordBatch.from_pylist([joined], _JOINED)

    def shard(self, place: int, rows: Iterable[Any]) -> Iterator[_Shard]:
        """Spark may skip the join of an empty partition, but the places must have no gaps."""
        (row,) = list(rows) or [self.call("join", parts=[]) | {"error": None}]
        if row["error"] is None:
            yield _Shard(place, bytes(row["numbers"]), bytes(row["labels"]))
        else:
            yield _Shard(place, b"", refusal=_Refusal(row["source"], row["error"]))

    def answer(self, question: bytes, shard: _Shard) -> bytes | _Refusal:
        try:
            return shard.refusal or bytes(
                self.call("answer", question=question, numbers=shard.numbers, index=shard.place)
            )
        except ValueError as error:
            return _Refusal(-1, str(error))

    def table(self, conclusion: bytes, place: int, numbers: bytes | None, labels: bytes | None) -> Any:
        columns = self.call("estimates", conclusion=conclusion, numbers=numbers, labels=labels, index=place)
        return pa.table(
            {
                name: pa.array(cells, pa.string() if isinstance(cells, list) else None, from_pandas=True)
                for name, cells in columns.items()
            }
        )

    def estimates(self, conclusion: bytes, batches: Iterable[Any]) -> Iterator[Any]:
        for batch in batches:
            for shard in batch.to_pylist():
                table = self.table(conclusion, **shard)
                yield from table.rename_columns(_places(table.num_columns)).to_batches(_BATCH_ROWS)


def _places(count: int) -> list[str]:
    """Names for columns, since Spark reads a dot in a name as a field and ignores case."""
    return [f"_{j}" for j in range(count)]


def _in_utc(instant: Column) -> Column:
    """Local text would merge the hour that repeats in autumn, and a pattern depends on the session's parser policy."""
    since = functions.unix_micros(instant) * functions.expr("INTERVAL '0.000001' SECOND")
    clock = functions.expr("TIMESTAMP_NTZ '1970-01-01 00:00:00'") + since
    return functions.concat(clock.cast("string"), functions.lit("Z"))


def _readable(column: Column, field: types.StructField, is_label: bool) -> Column:
    """As booleans, numbers or text, which are all that the library reads."""
    kind = field.dataType
    if isinstance(kind, types.ArrayType | types.MapType | types.StructType | types.UserDefinedType):
        raise ValueError(f"column {field.name!r} holds {kind.simpleString()}, and must hold numbers or text.")
    if isinstance(kind, types.AnsiIntervalType) and not is_label:
        raise ValueError(
            f"column {field.name!r} holds durations. Divide it by the unit that you want, such as one hour."
        )
    if isinstance(kind, types.DecimalType):
        return column.cast("string" if is_label else "double")
    if isinstance(kind, types.TimestampType):
        return _in_utc(column)
    if isinstance(kind, types.BinaryType) and is_label:
        return functions.hex(column)
    return column if isinstance(kind, types.NumericType | types.BooleanType) else column.cast("string")


def _label(text: Column, kind: types.DataType) -> Column:
    text = functions.when(text != "", text)
    if isinstance(kind, types.BinaryType):
        return functions.unhex(text)
    return text if isinstance(kind, types.NullType) else text.cast(kind)


def _array(column: Column, kind: types.DataType) -> Column | None:
    if isinstance(kind, types.UserDefinedType) and kind.simpleString() == "vector":
        from pyspark.ml.functions import vector_to_array

        # It throws on a null.
        return functions.when(column.isNotNull(), vector_to_array(column))
    if isinstance(kind, types.ArrayType) and isinstance(kind.elementType, types.NumericType):
        return column.cast("array<double>")
    return None


def _prepare(data: DataFrame, options: dict[str, Any]) -> tuple[_Job, DataFrame, list[str], list[str]]:
    """The job, the columns that it reads, their names, and those of the labels."""
    frame = data.toDF(*_places(len(data.columns)))
    fields = {field.name: (frame[j], field) for j, field in enumerate(data.schema)}
    job = _Job(options, data.columns, None)
    chosen: dict[str, Column] = {}
    value = options.get("value")
    if isinstance(value, list | tuple) and len(value) == 1:
        value = value[0]
    if isinstance(value, str) and value in fields:
        vectors = _array(fields[value][0], fields[value][1].dataType)
        if vectors is not None:
            first = frame.where(vectors.isNotNull()).select(functions.size(vectors)).first()
            if first is None or first[0] == 0:
                raise ValueError(f"column {value!r} has no vectors, or an empty one.")
            coordinates = [f"{value}_{j + 1}" for j in range(first[0])]
            others = [name for name in data.columns if name not in coordinates]
            job = _Job(options | {"value": coordinates}, others + coordinates, value)
            chosen[value] = vectors

    plan = job.call("columns")
    for name, is_label in plan["uses"].items():
        if job.vector is None or name not in job.options["value"]:
            chosen[name] = _readable(*fields[name], is_label)
    family = options.get("family")
    if isinstance(family, str | os.PathLike) and family not in families():
        # The executors may not see the driver's files.
        with open(family, encoding="utf-8-sig") as file:
            job = replace(job, options=job.options | {"family": json.load(file)})
    return job, frame.select(*chosen.values()).toDF(*_places(len(chosen))), list(chosen), plan["by"]


def _keys(session: SparkSession, count: int) -> list[int]:
    """A key that Spark hashes to each partition. 0, 1, 2 and so on would collide, and leave a third of them empty."""
    tried = session.range(30 * count, numPartitions=1).selectExpr(f"pmod(hash(id), {count})", "id")
    return sorted({partition: key for partition, key in tried.collect()}.values())


def _shards(job: _Job, rows: DataFrame, names: list[str], grouped: bool, count: int | None) -> RDD[_Shard]:
    session = rows.sparkSession
    if grouped:
        count = count or max(session.sparkContext.defaultParallelism, min(rows.rdd.getNumPartitions(), _MOST_SHARDS))
        parts = rows.mapInArrow(partial(job.split, names, _keys(session, count)), from_arrow_schema(_PART))
        joined = parts.repartition(count, "key").mapInArrow(job.join, from_arrow_schema(_JOINED)).rdd
    else:
        joined = rows.mapInArrow(lambda rows: job.join(job.split(names, [0], rows)), from_arrow_schema(_JOINED)).rdd
    if joined.getNumPartitions() == 0:
        joined = session.sparkContext.parallelize([], 1)
    return joined.mapPartitionsWithIndex(job.shard)


def _ask(job: _Job, shards: RDD[_Shard], question: bytes) -> list[bytes | _Refusal]:
    answers = shards.map(partial(job.answer, question)).collect()
    if refusals := [answer for answer in answers if isinstance(answer, _Refusal)]:
        partition, message = min(refusals)
        raise ValueError(message if partition < 0 else f"in partition {partition}, whose rows count from 1: {message}")
    return answers


def _groups(
    session: SparkSession, job: _Job, shards: RDD[_Shard], conclusion: bytes, labels: list[types.DataType]
) -> DataFrame:
    empty = job.table(conclusion, 0, None, None)
    places = _places(empty.num_columns)
    blobs = shards.map(lambda shard: (shard.place, shard.numbers, shard.labels))
    table = session.createDataFrame(blobs, "place int, numbers binary, labels binary", verifySchema=False).mapInArrow(
        partial(job.estimates, conclusion), from_arrow_schema(empty.rename_columns(places).schema)
    )
    typed = [_label(table[j], kind) for j, kind in enumerate(labels)]
    return table.select(*typed, *places[len(labels) :]).toDF(*empty.column_names)


def fit(data: DataFrame, *, shards: int | None = None, **options: Unpack[FitOptions]) -> Fit:
    """Learn the prior from the groups of a Spark DataFrame, and give each an estimate and an interval.

    The options are those of `conjugo.fit`, but for `report`. `groups` is a Spark DataFrame, in no order. `shards` is
    the number of pieces in which the groups of `by` are kept, and so of tasks in a pass. Left out, it is the number of
    the frame's partitions up to 2,048, and at least the cluster's cores.
    """
    if not isinstance(data, DataFrame):
        raise TypeError(
            f"the table must be a Spark DataFrame, not a {type(data).__name__}. conjugo.fit takes the others."
        )
    if type(data).__module__.startswith("pyspark.sql.connect"):
        raise TypeError("conjugo.spark needs a classic session, since Spark Connect has no RDDs.")
    if shards is not None and (type(shards) is not int or shards < 1):
        raise ValueError(f"shards must be a whole number from 1 up, not {shards!r}.")
    given: dict[str, Any] = {name: value for name, value in options.items() if value is not None}
    if "report" in given:
        raise ValueError("a report needs every group on one machine. Give a sample of the groups to conjugo.fit.")
    path = given.pop("model", None)

    on_driver, rows, names, by = _prepare(data, given)
    # Spark already runs a task on each core.
    job = replace(on_driver, options={"threads": 1} | on_driver.options)
    # Unlike a cached DataFrame, an RDD is freed once nothing refers to it, so `groups` needs no unpersist.
    whole = _shards(job, rows, names, bool(by), shards).persist(StorageLevel.MEMORY_AND_DISK)
    numbers = whole.map(lambda shard: shard._replace(labels=b"")).persist(StorageLevel.MEMORY_AND_DISK)
    try:
        found = on_driver.call("fit", ask=partial(_ask, job, numbers))
    except BaseException:
        whole.unpersist()
        raise
    finally:
        numbers.unpersist()

    groups = _groups(data.sparkSession, job, whole, found["conclusion"], [data.schema[name].dataType for name in by])
    result = Fit(groups, found["account"], found["notices"], True, found["model"], None)
    if path is not None:
        result.model.save(path)
    for notice in result.notices:
        warnings.warn(notice, Notice, stacklevel=2)
    return result

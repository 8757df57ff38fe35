"""Each kind of table: how its columns reach the library, and how a result becomes a table of the same kind."""

from __future__ import annotations

import sys
from collections.abc import Mapping
from dataclasses import dataclass
from numbers import Number
from typing import Any

import numpy as np

from conjugo import _core

Columns = dict[str, Any]


def _durations_error(name: str) -> ValueError:
    """Their numbers are in whatever unit the frame stores, which may differ from one table to the next."""
    return ValueError(f"column {name!r} holds durations. Divide it by the unit that you want, such as one hour.")


def _for_stream(name: str, column: Any, is_label: bool) -> Any:
    """An array of numbers or booleans, which is not copied, or else a list of booleans or of what is read as text."""
    array = np.asanyarray(column)
    if array.ndim != 1:
        raise ValueError(f"column {name!r} must have one dimension, not {array.ndim}.")
    if isinstance(array, np.ma.MaskedArray):
        array = np.where(np.ma.getmaskarray(array), np.array(None), array.data)
    if array.dtype.kind == "m" and not is_label:
        raise _durations_error(name)
    if array.dtype.kind in "biu" or array.dtype in (np.float32, np.float64):
        return np.ascontiguousarray(array, array.dtype.newbyteorder("="))
    if array.dtype.kind == "f":
        return array.astype(float)
    if array.dtype.kind == "O" and all(x is None or isinstance(x, bool | np.bool_) for x in array):
        return [None if x is None else bool(x) for x in array]
    if array.dtype.kind == "O" and not is_label and all(x is None or isinstance(x, Number) for x in array):
        return array.astype(float)
    return (array.astype(str) if array.dtype.kind in "SMm" else array).tolist()


def _coordinates(name: str, column: Any) -> Columns:
    """The elements of a column of vectors, as the columns NAME_1, NAME_2 and so on."""
    cells = np.asarray(column)
    matrix = np.asfortranarray(np.stack(list(cells)) if cells.dtype == object else cells, float)
    return {f"{name}_{j + 1}": matrix[:, j] for j in range(matrix.shape[1])}


@dataclass
class _Exported:
    columns: Columns

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        return _core.stream_of(self.columns, True)


class Source:
    """No table, or an Arrow stream that can be read once. Results are dicts of arrays, with labels as text."""

    names: list[str] | None = None

    def __init__(self, data: Any) -> None:
        self.data = data

    def spread(self, name: str) -> list[str] | None:
        """If this is a column of vectors, adds a column for each coordinate and gives their names."""
        return None

    def select(self, is_label: dict[str, bool]) -> object:
        return self.data.__arrow_c_stream__()

    def finish(self, table: Columns, labels: dict[str, str]) -> Any:
        """Each column that `labels` names holds the rows to take from a column of the source."""
        return {name: np.array(cells, object) if isinstance(cells, list) else cells for name, cells in table.items()}


class _Arrays(Source):
    def __init__(self, columns: Mapping[Any, Any]) -> None:
        super().__init__({str(name): cells for name, cells in columns.items()})
        self.names = list(self.data)

    def spread(self, name: str) -> list[str] | None:
        column = self.data[name]
        if not hasattr(column, "__len__") or np.ndim(next(iter(column), 0)) != 1:
            return None
        parts = _coordinates(name, column)
        self.data |= parts
        self.names = list(self.data)
        return list(parts)

    def select(self, is_label: dict[str, bool]) -> object:
        return _core.stream_of(
            {name: _for_stream(name, self.cells(name, label), label) for name, label in is_label.items()}, False
        )

    def cells(self, name: str, is_label: bool) -> Any:
        column = self.data[name]
        if isinstance(column, list) and any(isinstance(x, str) for x in column):
            return np.array(column, object)  # NumPy would spell a NaN among them
        if not hasattr(getattr(column, "dtype", None), "na_value") and not hasattr(column, "isna"):
            return column
        if isinstance(column.dtype, np.dtype) and column.dtype != object:
            return column.to_numpy()
        if not is_label and column.dtype.kind in "iuf":
            return column.to_numpy(float, na_value=np.nan)
        cells = column.astype(str if column.dtype == "category" else object).to_numpy(object)
        return np.where(column.isna(), np.array(None), cells)

    def finish(self, table: Columns, labels: dict[str, str]) -> Any:
        taken = {name: np.asanyarray(self.data[source])[table[name]] for name, source in labels.items()}
        return super().finish(table | taken, {})


class _Pandas(_Arrays):
    def __init__(self, frame: Any) -> None:
        super().__init__({})
        self.frame = frame
        self.names = [str(name) for name in frame.columns]
        self.data = _Series(frame, self.names)

    def spread(self, name: str) -> list[str] | None:
        column = self.data[name]
        if column.dtype.kind != "O" or np.ndim(next(iter(column), 0)) != 1:
            return None
        parts = _coordinates(name, column.to_numpy(object))
        self.data.update(parts)
        self.names = [*self.data.names, *parts]
        return list(parts)

    def select(self, is_label: dict[str, bool]) -> object:
        # Text and categories reach the library several times sooner through Arrow. pandas loads it if it is installed.
        arrow = sys.modules.get("pyarrow")
        types = [self.data[name].dtype for name in is_label]
        if arrow is None or any(t == np.dtype(object) for t in types) or all(isinstance(t, np.dtype) for t in types):
            return super().select(is_label)
        return _Narwhals(arrow.table({name: self.data[name] for name in is_label})).select(is_label)

    def finish(self, table: Columns, labels: dict[str, str]) -> Any:
        taken = {name: self.data[source].take(table[name]).reset_index(drop=True) for name, source in labels.items()}
        # Where each row is a group it keeps its index, so that results line up with the frame.
        index = None
        if not labels and next(iter(table)) == "row":
            whole = len(table["row"]) == len(self.frame)
            index = self.frame.index if whole else self.frame.index.take(table["row"] - 1)
        return sys.modules["pandas"].DataFrame(table | taken, index=index, copy=False)


class _Series(dict[str, Any]):
    """A pandas frame's columns, fetched as they are asked for, since it may have thousands."""

    def __init__(self, frame: Any, names: list[str]) -> None:
        self.frame, self.names = frame, names

    def __missing__(self, name: str) -> Any:
        self[name] = self.frame.iloc[:, self.names.index(name)]
        return self[name]


class _Narwhals(Source):
    """Polars, PyArrow and whatever else Narwhals knows. Of a lazy frame, the columns that are used are collected."""

    def __init__(self, native: Any) -> None:
        import narwhals

        self.nw: Any = narwhals
        super().__init__(self.nw.from_native(native))
        self.schema = self.data.collect_schema()
        self.names = list(self.schema)

    def eager(self, names: list[str]) -> Any:
        frame = self.data.select(names)
        return frame.collect() if isinstance(frame, self.nw.LazyFrame) else frame

    def spread(self, name: str) -> list[str] | None:
        if not self.schema[name].is_nested():
            return None
        self.data = self.eager(list(self.schema))
        parts = _coordinates(name, self.data[name].to_numpy())
        self.data = self.data.with_columns(**self.from_arrays(parts).to_dict())
        self.schema = self.data.schema
        self.names = list(self.schema)
        return list(parts)

    def select(self, is_label: dict[str, bool]) -> object:
        nw = self.nw
        self.data = self.eager(list(is_label))
        casts = []
        for name, label in is_label.items():
            dtype = self.schema[name]
            if dtype == nw.Duration and not label:
                raise _durations_error(name)
            if dtype.is_temporal() or dtype in (nw.Decimal, nw.Int128, nw.UInt128, nw.Binary):
                casts.append(self.data[name].cast(nw.Float64 if dtype.is_numeric() and not label else nw.String))
        return (self.data.with_columns(casts) if casts else self.data).__arrow_c_stream__()

    def from_arrays(self, columns: Columns) -> Any:
        return self.nw.from_arrow(_Exported(columns), backend=self.data.implementation)

    def finish(self, table: Columns, labels: dict[str, str]) -> Any:
        taken = {name: self.data[source][table[name]] for name, source in labels.items()}
        result = self.from_arrays(table)
        return (result.with_columns(**taken) if taken else result).to_native()


def source_of(data: Any) -> Source:
    if data is None:
        return Source(None)
    if isinstance(data, Mapping):
        return _Arrays(data)
    if isinstance(data, np.ndarray) and data.dtype.names:
        return _Arrays({name: data[name] for name in data.dtype.names})
    if isinstance(data, getattr(sys.modules.get("pandas"), "DataFrame", ())):
        return _Pandas(data)
    try:
        return _Narwhals(data)
    except (TypeError, AttributeError):
        if hasattr(data, "__arrow_c_stream__"):
            return Source(data)
    raise TypeError(
        f"the table must be a pandas, Polars or PyArrow frame or a dict of arrays, not a {type(data).__name__}"
    )

"""Each group's state, which stands for its rows in every verb."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import cached_property
from importlib.util import find_spec
from threading import Lock
from typing import Any

from conjugo import _core


def duckdb_library() -> bytes | None:
    found = find_spec("_duckdb")
    return None if found is None or found.origin is None else os.fsencode(found.origin)


def _parquet() -> object:
    library = duckdb_library()
    if library is None:
        raise ImportError("a summary's file needs DuckDB's Python package: pip install duckdb")
    return _core.parquet(library)


class Summary:
    """What `summarize`, `merge` and `Summary.load` give. The verbs take it in the place of its rows.

    >>> from conjugo import fit, summarize
    >>> summary = summarize({"site": ["a", "b"], "cases": [3, 0]}, family="poisson", by="site", value="cases")
    >>> summary.add({"site": ["b", "c"], "cases": [1, 11]})
    >>> summary
    Summary(family='poisson', groups=3, rows=4)
    >>> fit(summary).groups["raw"]
    array([ 3. ,  0.5, 11. ])
    """

    def __init__(self, handle: object) -> None:
        self._handle = handle
        self._lock = Lock()  # the library releases the GIL, and `add` changes the handle in place

    def _call(self, function: str, **arguments: Any) -> Any:
        with self._lock:
            return _core.call(function, {"summary": self._handle, **arguments})

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Summary:
        """Read a file that the command line, Python or R wrote."""
        return cls(_core.call("summary_load", {"path": path, "parquet": _parquet(), "packed": False}))

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the Parquet file, whole or not at all. It will not replace a history with rows that this one lacks."""
        self._call("summary_save", path=path, parquet=_parquet())

    def add(self, data: Any, decay: float | None = None, *, threads: int | None = None) -> None:
        """Add a table's rows, all or none, after multiplying what is there by `decay`. Repeats are not looked for."""
        from conjugo._frames import source_of

        source = source_of(data)
        names = source.names or ()
        first = self._first_value
        if first not in names and first.endswith("_1") and first[:-2] in names:
            source.spread(first[:-2])
        select = None if data is None else source.select
        self._call("summary_add", select=select, columns=source.names, decay=decay, threads=threads)

    @cached_property
    def _first_value(self) -> str:
        return str(self.metadata["settings"]["value"][0])

    @property
    def metadata(self) -> dict[str, Any]:
        """The family, settings and counts, under the keys of the file's metadata."""
        return dict(self._call("summary_info"))

    @property
    def table(self) -> dict[str, Any]:
        """The file's columns, as they are now, in a dict of arrays."""
        from conjugo._frames import Source

        return dict(Source(None).finish(self._call("summary_table"), {}))

    def __repr__(self) -> str:
        metadata = self.metadata
        return "Summary(" + ", ".join(f"{key}={metadata[key]!r}" for key in ("family", "groups", "rows")) + ")"

    def __reduce__(self) -> tuple[Any, ...]:
        return _unpack, (self._call("summary_pack"),)


def _unpack(packed: bytes) -> Summary:
    return Summary(_core.call("summary_unpack", {"bytes": packed}))


def summaries_in(data: Any) -> list[Summary] | None:
    """Of a summary, a path to one, or a list of those. None for anything else."""
    items = data if isinstance(data, list | tuple) else [data]
    if not items or not all(isinstance(item, Summary | str | os.PathLike) for item in items):
        return None
    return [item if isinstance(item, Summary) else Summary.load(item) for item in items]


@contextmanager
def handles_of(summaries: Sequence[Summary]) -> Iterator[list[object]]:
    with ExitStack() as locks:
        # One order for every thread, or two merges could wait for each other.
        for summary in sorted(set(summaries), key=id):
            locks.enter_context(summary._lock)
        yield [summary._handle for summary in summaries]

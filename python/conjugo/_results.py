"""What the verbs return."""

from __future__ import annotations

import os
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from conjugo import _core


class Notice(UserWarning):
    """Something that the reader of a result must know, such as that rows were skipped."""


class Model(dict[str, Any]):
    """What a fit learned, under the keys of its file. A key may be read as an attribute too."""

    def __getattr__(self, key: str) -> Any:
        if key not in self:
            raise AttributeError(f"the model has no {key!r}")
        return self[key]

    def __repr__(self) -> str:
        shown = (
            f"{key}=[{len(value)} of them]" if key == "nodes" else f"{key}={value!r}" for key, value in self.items()
        )
        return "Model(" + ",\n      ".join(shown) + ")"

    @classmethod
    def from_json(cls, text: str) -> Model:
        """From the text of a model file."""
        return cls(_core.call("parse_model", {"text": text}))

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Model:
        """Read a file that the command line, Python or R wrote."""
        with open(path, encoding="utf-8-sig") as file:
            return cls.from_json(file.read())

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the file, whole or not at all."""
        _core.call("save_model", {"model": self, "path": path})


@dataclass(repr=False, eq=False)
class Result:
    """A verb's table, of the kind that came in, with the account of it in plain words."""

    table: Any
    account: str
    notices: list[str]
    passed: bool  # false where a test of `check` or `conformance` failed

    def __repr__(self) -> str:
        table = repr(self.table)
        if isinstance(self.table, dict):
            import numpy as np

            width = max(map(len, self.table))
            lines = (
                f"{name:<{width}}  {np.array2string(cells, 200, 4, threshold=8)}" for name, cells in self.table.items()
            )
            table = "\n".join(lines)
        return "".join([self.account, *(f"Note: {notice}\n" for notice in self.notices), "\n", table])


@dataclass(repr=False, eq=False)
class Fit(Result):
    """A result that has a model."""

    _model_json: str

    @property
    def groups(self) -> Any:
        """One row for each group, in order of first appearance."""
        return self.table

    @cached_property
    def model(self) -> Model:
        """What was learned. `update` takes it as its `prior`."""
        return Model.from_json(self._model_json)

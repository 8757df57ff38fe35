"""What the verbs return."""

from __future__ import annotations

import json
import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from html import escape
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
        return cls(_core.call("load_model", {"path": path}))

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the file, whole or not at all."""
        _core.call("save_model", {"model": self, "path": path})


@dataclass(repr=False)
class Plot:
    """Charts that a notebook shows, with no network. `specifications` are Vega-Lite, and `html` is a whole page."""

    specifications: dict[str, dict[str, Any]]
    html: str

    def __repr__(self) -> str:
        return f"Plot({', '.join(self.specifications)})"

    def _repr_html_(self) -> str:
        height = min(sum(one["height"] + 190 for one in self.specifications.values()), 900)
        style = f"width:100%;height:{height}px;border:0"
        return f'<iframe sandbox="allow-scripts" style="{style}" srcdoc="{escape(self.html)}"></iframe>'


@dataclass(repr=False, eq=False)
class Result:
    """A verb's table, of the kind that came in, with the account of it in plain words."""

    table: Any
    account: str
    notices: list[str]
    passed: bool  # false where a test of `check` or `conformance` failed

    @property
    def groups(self) -> Any:
        """The table, where it has a row for each group. They are in order of first appearance."""
        return self.table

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
    _with_charts: Callable[[Sequence[str]], Any] | None  # runs the verb again

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_with_charts": None}

    def plot(self, *names: str) -> Plot:
        """The report's charts, or those named: intervals, shrinkage, funnel, prior, calibration, rose or net.

        They need more than a fit keeps, so the table is read again.
        """
        if self._with_charts is None:
            raise ValueError("this fit has no table to read again, as after pickling. Fit again, or give `report`.")
        answer = self._with_charts(names)
        if answer["model"] != self._model_json:
            raise ValueError("the table has changed since the fit.")
        specifications = answer["charts"]["specifications"]
        return Plot({name: json.loads(text) for name, text in specifications.items()}, answer["charts"]["html"])

    @cached_property
    def model(self) -> Model:
        """What was learned. `update` takes it as its `prior`."""
        return Model.from_json(self._model_json)

"""A shrunken estimate and an interval that covers, for each of many small groups.

>>> import conjugo
>>> sites = {"cases": [3, 0, 11, 5, 2], "years": [2.0, 1.5, 3.0, 4.0, 0.5]}
>>> fit = conjugo.fit(sites, family="poisson", value="cases", exposure="years")
>>> fit.groups["estimate"].round(1)
array([1.7, 0.7, 3.4, 1.4, 3.2])

`conjugo.laws` has the distributions, `conjugo.kagan` Kagan's toolkit, `conjugo.sklearn` a target encoder, and
`conjugo.spark` the same fit on a cluster.
"""

from importlib import import_module
from types import ModuleType
from typing import TYPE_CHECKING

from conjugo._conjugate import Conjugate, OwnFamily, Term
from conjugo._core import version as __version__
from conjugo._results import Fit, Model, Notice, Plot, Result
from conjugo._summary import Summary
from conjugo._verbs import (
    borrow,
    check,
    compare,
    conformance,
    families,
    fit,
    geometry,
    glm_identity,
    law,
    merge,
    pearson,
    power,
    predict,
    project,
    rank,
    risk,
    summarize,
    update,
)

__all__ = [
    "Conjugate",
    "Fit",
    "Model",
    "Notice",
    "OwnFamily",
    "Plot",
    "Result",
    "Summary",
    "Term",
    "__version__",
    "borrow",
    "check",
    "compare",
    "conformance",
    "families",
    "fit",
    "geometry",
    "glm_identity",
    "kagan",
    "law",
    "laws",
    "merge",
    "pearson",
    "power",
    "predict",
    "project",
    "rank",
    "risk",
    "summarize",
    "update",
]

if TYPE_CHECKING:
    from conjugo import kagan, laws
else:

    def __getattr__(name: str) -> ModuleType:
        # These wait until they are used, so that the command starts without NumPy.
        if name not in ("kagan", "laws", "sklearn", "spark"):
            raise AttributeError(f"module 'conjugo' has no attribute {name!r}")
        return import_module(f"conjugo.{name}")

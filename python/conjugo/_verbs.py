"""The verbs of the command line, on frames. Each flag is a keyword argument."""

from __future__ import annotations

import warnings
from collections.abc import Callable, Mapping, Sequence
from inspect import cleandoc
from typing import TYPE_CHECKING, Any, TypeVar, cast

from conjugo import _core
from conjugo._results import Fit, Notice, Result
from conjugo._summary import Summary, handles_of, summaries_in

if TYPE_CHECKING:
    from typing_extensions import Unpack

    from conjugo import _options
    from conjugo._frames import Source

Verb = TypeVar("Verb", bound=Callable[..., Any])


def _ask(verb: str, data: Any, options: Mapping[str, Any], charts: Sequence[str] | None = None) -> tuple[Any, Source]:
    from conjugo._frames import source_of

    request = {"verb": verb, "options": options, "charts": charts}
    if summaries := summaries_in(data):
        with handles_of(summaries) as handles:
            return _core.call("verb", request | {"summaries": handles}), source_of(None)
    source = source_of(data)
    value = options.get("value")
    if isinstance(value, list | tuple) and len(value) == 1:
        value = value[0]
    if isinstance(value, str) and value in (source.names or ()) and (coordinates := source.spread(value)):
        request["options"] = {**options, "value": coordinates}
    table = {"columns": source.names, "select": None if data is None else source.select}
    return _core.call("verb", request | table), source


def _give_notices(answer: Mapping[str, Any]) -> None:
    for notice in answer["notices"]:
        warnings.warn(notice, Notice, stacklevel=4)


def _summary(verb: str, data: Any, options: Mapping[str, Any]) -> Summary:
    answer, _ = _ask(verb, data, options)
    _give_notices(answer)
    return Summary(answer["summary"])


def _run(verb: str, data: Any, options: Mapping[str, Any]) -> Result:
    summaries = summaries_in(data)
    answer, source = _ask(verb, summaries or data, options)
    _give_notices(answer)
    table = source.finish(answer["table"], dict(zip(answer["table"], answer["labels"], strict=False)))
    parts = table, answer["account"], answer["notices"], answer["passed"]
    if not answer["model"]:
        return Result(*parts)
    again = {key: value for key, value in options.items() if key not in ("model", "report")}
    can_reread = summaries is not None or source.names is not None
    return Fit(*parts, answer["model"], (lambda charts: _ask(verb, data, again, charts)[0]) if can_reread else None)


def _with_options(verb: Verb) -> Verb:
    """Ends the docstring with the library's account of each option."""
    options = _core.call("describe_verb", {"verb": verb.__name__.replace("_", "-")})
    lines = "".join(f"{option['name']}\n    {option['help']}\n" for option in options)
    verb.__doc__ = f"{cleandoc(verb.__doc__ or '')}\n\nParameters\n----------\n{lines}"
    return verb


@_with_options
def fit(data: Any, **options: Unpack[_options.FitOptions]) -> Fit:
    """Learn the prior from the groups, and give each an estimate and an interval.

    `data` is a pandas, Polars or PyArrow frame, or a dict of arrays, and `groups` comes back as the same kind.
    Or it is a `Summary`, a path to one, or a list of those, which knows its own family and columns.

    >>> adverts = {"advert": ["a", "b", "c", "a"], "clicks": [1, 30, 9, 0], "views": [20, 200, 150, 15]}
    >>> result = fit(adverts, family="binomial", by="advert", value="clicks", trials="views")
    >>> result.groups["raw"].round(3), result.groups["estimate"].round(3)
    (array([0.029, 0.15 , 0.06 ]), array([0.056, 0.143, 0.066]))
    """
    return cast(Fit, _run("fit", data, options))


@_with_options
def summarize(data: Any, **options: Unpack[_options.SummarizeOptions]) -> Summary:
    """Reduce rows to each group's state, which can be saved, merged and added to, and which the other verbs take.

    >>> rows = {"site": ["a", "b", "a"], "cases": [3, 0, 4]}
    >>> summarize(rows, family="poisson", by="site", value="cases").table["state_1"]
    array([7., 0.])
    """
    return _summary("summarize", data, options)


@_with_options
def merge(*summaries: Summary | _options.Path, **options: Unpack[_options.MergeOptions]) -> Summary:
    """Combine summaries or their files, oldest first, into a new summary.

    >>> days = [summarize({"site": ["a"], "cases": [n]}, family="poisson", by="site", value="cases") for n in (8, 3)]
    >>> merge(*days, decay=0.5).table["state_1"]
    array([7.])
    """
    found = summaries_in(summaries)
    if found is None:
        raise TypeError("merge takes one or more summaries, or paths to them. For a table's rows, use Summary.add.")
    return _summary("merge", found, options)


@_with_options
def rank(data: Any, **options: Unpack[_options.RankOptions]) -> Fit:
    """Fit, and give each group its expected rank, a rank interval and its chance of the top. Rank 1 is the largest.

    >>> rank({"y": [3, 40, 11, 90]}, family="poisson", value="y").groups["rank"].round()
    array([4., 2., 3., 1.])
    """
    return cast(Fit, _run("rank", data, options))


@_with_options
def compare(data: Any, **options: Unpack[_options.CompareOptions]) -> Result:
    """Compare groups: which is greater and by how much, which is best, and the loss in choosing each.

    >>> adverts = {"ad": ["new", "old"], "clicks": [1, 0]}
    >>> result = compare(adverts, family="binomial", by="ad", value="clicks", prior={"a": 1, "b": 1})
    >>> result.table["p_best"].round(2)  # 5/6 and 1/6
    array([0.83, 0.17])
    """
    return _run("compare", data, options)


@_with_options
def predict(data: Any = None, **options: Unpack[_options.PredictOptions]) -> Result:
    """From a fit or a model: each group's next row, and draws of its true value. With no `value`, the groups are new.

    >>> predict(prior={"shape": 3, "rate": 2}, family="poisson", next_precision=10).table["next_mean"].round(6)
    array([15.])
    """
    return _run("predict", data, options)


@_with_options
def borrow(data: Any, **options: Unpack[_options.BorrowOptions]) -> Fit:
    """Turn earlier trials into a prior for a new one, which `update` and `power` take.

    >>> history = {"events": [9, 14, 6, 11], "patients": [50, 60, 40, 45]}
    >>> borrow(history, family="binomial", value="events", trials="patients", robust=0.2).model.components[-1]
    {'weight': 0.2, 'centre': 0.5, 'strength': 2.0}
    """
    return cast(Fit, _run("borrow", data, options))


@_with_options
def power(**options: Unpack[_options.PowerOptions]) -> Result:
    """The type I error and the power of a trial's decision rule, over a range of true values.

    >>> power(family="normal", prior="strength=0", size=25, sd=1, above=0, truths=[0, 0.5]).table["p_success"].round(3)
    array([0.05 , 0.804])
    """
    return _run("power", None, options)


@_with_options
def check(data: Any, **options: Unpack[_options.CheckOptions]) -> Result:
    """Test a fit: its coverage in simulation, and how well it predicts groups left out.

    >>> check({"y": [3, 0, 11, 5, 2, 7]}, family="poisson", value="y", replicates=20).passed
    True
    """
    return _run("check", data, options)


@_with_options
def update(data: Any, **options: Unpack[_options.UpdateOptions]) -> Fit:
    """Give each group its posterior under a prior: its parameters by name, a fit, a model, or a model's file.

    >>> trial = {"cured": [7], "treated": [12]}
    >>> update(trial, family="binomial", value="cured", trials="treated", prior={"a": 2, "b": 6}).groups["estimate"]
    array([0.45])
    """
    return cast(Fit, _run("update", data, options))


@_with_options
def risk(data: Any, **options: Unpack[_options.RiskOptions]) -> Result:
    """Compare estimates by their posterior risk, under a prior that you name.

    >>> risks = risk({"y": [4, 9]}, family="poisson", value="y", prior={"shape": 3, "rate": 2})
    >>> list(risks.table["estimator"][:3])
    ['mode', 'raw', 'mean']
    """
    return _run("risk", data, options)


@_with_options
def project(data: Any = None, **options: Unpack[_options.ProjectOptions]) -> Fit:
    """Find the conjugate prior nearest to draws of the parameter, or to a density.

    >>> project(family="poisson", density="x^2 * exp(-2 * x)").groups["centre"].round(6)
    array([1.5])
    """
    return cast(Fit, _run("project", data, options))


@_with_options
def pearson(data: Any = None, **options: Unpack[_options.PearsonOptions]) -> Fit:
    """Fit a law of the Pearson system to values, or to four moments, and give its quantiles.

    >>> pearson(moments=[0, 1, 0.7, 4.2], quantiles=0.99).model["type"]
    'IV'
    """
    return cast(Fit, _run("pearson", data, options))


@_with_options
def law(data: Any = None, **options: Unpack[_options.LawOptions]) -> Result:
    """A law's functions as a table, with parameters from columns. `conjugo.laws` has the same on arrays.

    >>> law({"n": [1, 2]}, law="Gamma", parameters={"shape": "n", "rate": 2}, functions="mean").table["mean"]
    array([0.5, 1. ])
    """
    return _run("law", data, options)


@_with_options
def geometry(**options: Unpack[_options.GeometryOptions]) -> Result:
    """A family's dual coordinates, deviance, losses and divergence at some points.

    >>> geometry(family="normal", at=[0, 2]).table["d"]
    array([0., 2.])
    """
    return _run("geometry", None, options)


@_with_options
def glm_identity(data: Any, **options: Unpack[_options.GlmIdentityOptions]) -> Result:
    """Split a regression's deviance at its fit, with the remainder.

    >>> rows = {"y": [1, 3], "fit": [2, 2], "other": [1, 1]}
    >>> glm_identity(rows, family="normal", value="y", fitted="fit", other="other").table["remainder"]
    array([0.])
    """
    return _run("glm-identity", data, options)


@_with_options
def conformance(**options: Unpack[_options.ConformanceOptions]) -> Result:
    """Try each identity of the theory on a family, or on all of them.

    >>> conformance(family="hyperbola").passed
    True
    """
    return _run("conformance", None, options)


def families() -> dict[str, dict[str, str]]:
    """Each family by name: the data that it suits, the options that give its precision, and its prior.

    >>> families()["poisson"]["precision_flag"]
    'exposure or precision'
    """
    table = _run("families", None, {}).table
    return {name: {key: cells[row] for key, cells in table.items()} for row, name in enumerate(table.pop("family"))}

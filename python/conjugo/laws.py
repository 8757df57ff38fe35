"""Sampling, posterior and predictive laws, with SciPy's method names. Parameters and arguments broadcast.

>>> from conjugo.laws import Gamma, VonMisesFisher
>>> Gamma(shape=[1, 2, 3], rate=2).isf(0.05).round(3)
array([1.498, 2.372, 3.148])
>>> VonMisesFisher(mu=[0, 0, 1], kappa=20).rvs(size=(4, 2), random_state=1).shape
(4, 2, 3)

`__all__` lists them. The last axis of a vector holds its coordinates.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from inspect import Parameter, Signature
from math import prod
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from conjugo import _core

Array = NDArray[np.float64]
Shape = tuple[int, ...]
_WHOLE = (int, np.integer)
_BY_COORDINATE = {"law.mean", "law.var", "law.skewness", "law.kurtosis"}


def _rows(array: Array, is_vector: bool, shape: Shape) -> Array:
    """One row, or one for each element of `shape`. It is copied only where it must be broadcast."""
    if array.ndim == is_vector:
        return array[None]
    tail = array.shape[-1:] if is_vector else ()
    if array.size != prod(tail) and array.shape != shape + tail:
        array = np.broadcast_to(array, shape + tail)
    return np.ascontiguousarray(array.reshape(-1, *tail))


def _seed(random_state: int | np.random.Generator | np.random.RandomState | None) -> int:
    if isinstance(random_state, _WHOLE):
        return int(random_state)
    source = np.random if random_state is None else random_state
    return int(source.random() * 2**53)


class Law:
    """A law with its parameters, which it unpacks to in order. Each has the attribute `parameters`, by name."""

    _is_vector: ClassVar[bool]
    _vectors: ClassVar[dict[str, bool]]  # of each parameter

    def __init__(self, *values: ArrayLike, **named: ArrayLike) -> None:
        if named:
            values += tuple(named.pop(name) for name in list(self._vectors)[len(values) :] if name in named)
        if named or len(values) != len(self._vectors):
            raise TypeError(f"{type(self).__name__} takes the parameters {', '.join(self._vectors)}")
        self._keep(values)
        _core.call("law.check", {"law": self._described(self._shape)})

    # Plain loops, since these take most of a small call's time.
    def _keep(self, values: Iterable[ArrayLike]) -> None:
        self.parameters: dict[str, Array] = {}
        self._shape: Shape = ()
        self._coordinates: Shape = ()
        for (name, is_vector), value in zip(self._vectors.items(), values):  # noqa: B905 - they are as many
            array = self.parameters[name] = np.asarray(value, float)
            if is_vector:
                self._coordinates = array.shape[-1:]
            if array.ndim > is_vector:
                self._shape = _broadcast(self._shape, array.shape[:-1] if is_vector else array.shape)

    def _described(self, shape: Shape) -> dict[str, Any]:
        given = self.parameters
        rows = [_rows(x, self._vectors[name], shape) for name, x in given.items()] if self._shape else [*given.values()]
        return {"name": type(self).__name__, "parameters": rows}

    def _call(self, function: str, **arguments: ArrayLike) -> Any:
        arrays = {name: np.asarray(x, float) for name, x in arguments.items()}
        shape = self._shape
        for x in arrays.values():
            shape = _broadcast(shape, x.shape[:-1] if self._is_vector else x.shape)
        rows = {name: _rows(x, self._is_vector, shape) for name, x in arrays.items()}
        result = _core.call(function, {"law": self._described(shape), **rows})
        return result.reshape(shape + (self._coordinates if function in _BY_COORDINATE else ()))[()]

    def __iter__(self) -> Iterator[Any]:
        return (x[()] for x in self.parameters.values())

    def __getitem__(self, place: int) -> Any:
        return list(self)[place]

    def __getattr__(self, name: str) -> Any:
        if name not in self._vectors:
            raise AttributeError(f"{type(self).__name__} has no attribute {name!r}")
        return self.parameters[name][()]

    def __repr__(self) -> str:
        shown = (f"{name}={np.array2string(x, separator=', ', threshold=8)}" for name, x in self.parameters.items())
        return f"{type(self).__name__}({', '.join(shown)})"

    @classmethod
    def fit(cls, x: ArrayLike, **fixed: float) -> Law:
        """The likeliest law, but for any parameters that are given. Values that are NaN are left out."""
        values = np.atleast_1d(np.asarray(x, float))
        rows = _rows(values, cls._is_vector, values.shape[:-1] if cls._is_vector else values.shape)
        law = cls.__new__(cls)  # not checked, since a direction is NaN where the values cancel
        law._keep(_core.call("law.fit", {"name": cls.__name__, "x": rows, "fixed": fixed}).values())
        return law

    def logpdf(self, x: ArrayLike) -> Any:
        """The log density; for counts, the log probability."""
        return self._call("law.logpdf", x=x)

    def pdf(self, x: ArrayLike) -> Any:
        """The density; for counts, the probability."""
        return self._call("law.pdf", x=x)

    logpmf = logpdf
    pmf = pdf

    def cdf(self, x: ArrayLike) -> Any:
        """P(X <= x)."""
        return self._call("law.cdf", x=x)

    def sf(self, x: ArrayLike) -> Any:
        """P(X > x), with its digits where it is small."""
        return self._call("law.sf", x=x)

    def logcdf(self, x: ArrayLike) -> Any:
        """The log of `cdf`, also where that underflows."""
        return self._call("law.logcdf", x=x)

    def logsf(self, x: ArrayLike) -> Any:
        """The log of `sf`, also where that underflows."""
        return self._call("law.logsf", x=x)

    def ppf(self, q: ArrayLike) -> Any:
        """The inverse of `cdf`."""
        return self._call("law.ppf", x=q)

    def isf(self, q: ArrayLike) -> Any:
        """The inverse of `sf`."""
        return self._call("law.isf", x=q)

    def probability(self, lower: ArrayLike, upper: ArrayLike) -> Any:
        """P(lower < X <= upper). On a circle, of the arc from one to the other in the positive sense."""
        return self._call("law.probability", x=lower, upper=upper)

    def interval(self, confidence: ArrayLike) -> tuple[Any, Any]:
        """The ends of the equal-tailed interval that holds this probability."""
        tail = (1 - np.asarray(confidence, float)) / 2
        return self.ppf(tail), self.isf(tail)

    def median(self) -> Any:
        """The middle quantile."""
        return self.ppf(0.5)

    def mean(self) -> Any:
        """Of each coordinate. A moment that diverges is infinite."""
        return self._call("law.mean")

    def var(self) -> Any:
        """The variance of each coordinate."""
        return self._call("law.var")

    def std(self) -> Any:
        """The standard deviation of each coordinate."""
        return np.sqrt(self.var())

    def skewness(self) -> Any:
        """The third standardised moment."""
        return self._call("law.skewness")

    def kurtosis(self) -> Any:
        """The fourth standardised moment: 3 for the normal."""
        return self._call("law.kurtosis")

    def entropy(self) -> Any:
        """In nats."""
        return self._call("law.entropy")

    def rvs(
        self,
        size: int | Sequence[int] | None = None,
        random_state: int | np.random.Generator | np.random.RandomState | None = None,
    ) -> Any:
        """Draws, which depend on `random_state` and not on the threads. Counts come as floats."""
        shape = self._shape if size is None else (int(size),) if isinstance(size, _WHOLE) else tuple(size)
        if _broadcast(shape, self._shape) != shape:
            raise ValueError(f"parameters of shape {self._shape} do not fit into the size {shape}.")
        result = _core.call(
            "law.rvs", {"law": self._described(shape), "size": prod(shape), "seed": _seed(random_state)}
        )
        shape += self._coordinates
        return result if result.shape == shape else result.reshape(shape)[()]


def _broadcast(first: Shape, second: Shape) -> Shape:
    return np.broadcast_shapes(first, second) if first and second and first != second else first or second


def _define(name: str, about: str, parameters: dict[str, bool], is_vector: bool) -> type[Law]:
    signature = Signature([Parameter(parameter, Parameter.POSITIONAL_OR_KEYWORD) for parameter in parameters])
    members = {"_is_vector": is_vector, "_vectors": parameters, "__signature__": signature, "__module__": __name__}
    return type(name, (Law,), members | {"__doc__": f"{name}{signature}: {about}."})


_LAWS = {name: _define(name, **parts) for name, parts in _core.call("describe_laws", {}).items()}
globals().update(_LAWS)
__all__ = list(_LAWS)

if TYPE_CHECKING:

    def __getattr__(name: str) -> type[Law]: ...

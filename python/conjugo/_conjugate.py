"""The conjugate analysis of one family, a point at a time."""

from __future__ import annotations

import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple, cast

from conjugo import _core

if TYPE_CHECKING:
    from numpy.typing import NDArray

Point = Any  # a number, or for a family of vectors a sequence of them
Function = Callable[[float], float] | str  # or a formula in x


@dataclass(frozen=True)
class OwnFamily:
    """The laws a(x; tau) exp(-tau h(x).(f(mu) - f(x))). It serves wherever a family's name does.

    `h`, `f` and `log_a` are all formulas, or all callables. `base` is the base measure's density. Formulas are much the
    faster, use every core, and are kept in the model.

    >>> from math import cosh, inf, sinh
    >>> typed = OwnFamily(h=["sinh(x)", "cosh(x)"], f=["-sinh(x)", "cosh(x)"], domain=(-inf, inf))
    >>> coded = OwnFamily(h=lambda x: (sinh(x), cosh(x)), f=lambda x: (-sinh(x), cosh(x)), domain=(-inf, inf))
    >>> [round(Conjugate(family).deviance(0, 1), 6) for family in (typed, coded)]
    [0.543081, 0.543081]
    """

    h: Sequence[str] | Callable[[Point], Sequence[float]]
    f: Sequence[str] | Callable[[Point], Sequence[float]]
    domain: Sequence[Any]
    base: Function | None = None
    log_a: str | Callable[[Point, float], float] | None = None
    counts: bool | None = None
    name: str | None = None


Family = str | os.PathLike[str] | OwnFamily | Mapping[str, Any]


class Term(NamedTuple):
    """strength times h(centre): a prior, a posterior, or a value with its precision. A pair serves as well."""

    centre: Point
    strength: float


class Posterior(NamedTuple):
    centre: Point
    strength: float
    residual: float  # the terms' strengths times their deviances from the centre


class Projection(NamedTuple):
    centre: Point
    strength: float
    divergence: float


class Dual(NamedTuple):
    eta: Point
    theta: Point
    psi: float
    phi: float


class Risk(NamedTuple):
    of_mode: float
    gap: float


class GlmIdentity(NamedTuple):
    total: float
    to_fitted: float
    between: float
    remainder: float


class NonConjugate(NamedTuple):
    log_prior: Callable[[float], float]
    log_posterior: Callable[[float], float]
    state: NDArray[Any]
    prior_is_proper: bool


Law = tuple[Point, float] | Posterior | Projection


@dataclass(frozen=True)
class Conjugate:
    """A family under a base: its dual structure, and its conjugate laws.

    A count is given as a rate, an angle in radians, and an orientation as twice its angle. `base` is a name or a
    density in x, and `coordinates` is the length of a point.

    >>> poisson = Conjugate("poisson")
    >>> posterior = poisson.update([Term(centre=1.5, strength=2), (4, 3)])
    >>> posterior.centre, posterior.strength
    (3.0, 5.0)
    """

    family: Family
    base: str | None = None
    coordinates: int | None = None
    log_base: Function | None = None

    def _call(self, method: str, **arguments: Any) -> Any:
        return _core.call(f"conjugate.{method}", {"self": vars(self), **arguments})

    def has_dual(self) -> bool:
        """Whether the family has dual coordinates, as a circle has not."""
        return bool(self._call("has_dual"))

    def h(self, x: Point) -> NDArray[Any]:
        """The map of a value, whose sums are sufficient."""
        return cast("NDArray[Any]", self._call("h", x=x))

    def f(self, mu: Point) -> NDArray[Any]:
        """The map of the parameter."""
        return cast("NDArray[Any]", self._call("f", mu=mu))

    def deviance(self, x: Point, mu: Point) -> float:
        """h(x).(f(mu) - f(x))."""
        return float(self._call("deviance", x=x, mu=mu))

    def dual(self, mu: Point) -> Dual:
        """The two coordinate systems, and their potentials."""
        return Dual(**self._call("dual", mu=mu))

    def psi_hessian(self, mu: Point) -> NDArray[Any]:
        """The Hessian of psi in eta."""
        return cast("NDArray[Any]", self._call("psi_hessian", mu=mu))

    def dual_loss(self, first: Point, second: Point) -> float:
        """The loss L of the dual structure."""
        return float(self._call("dual_loss", first=first, second=second))

    def three_point(self, first: Point, second: Point, third: Point) -> float:
        """L13 - L12 - L23."""
        return float(self._call("three_point", first=first, second=second, third=third))

    def mean_length(self, mu: Point, precision: float) -> float:
        """The mean of h(x) is this times h(mu)."""
        return float(self._call("mean_length", mu=mu, precision=precision))

    def sampling_divergence(self, first: Point, second: Point, precision: float) -> float:
        """KL(first || second), of the sampling laws at two points."""
        return float(self._call("sampling_divergence", first=first, second=second, precision=precision))

    def glm_identity(self, data: Sequence[Law], fitted: Sequence[Point], other: Sequence[Point]) -> GlmIdentity:
        """Split the deviance of the data from `other` at `fitted`."""
        return GlmIdentity(**self._call("glm_identity", data=data, fitted=fitted, other=other))

    def update(self, terms: Sequence[Law]) -> Posterior:
        """The sum of a prior and values."""
        return Posterior(**self._call("update", terms=terms))

    def log_normaliser(self, law: Law) -> float:
        """Infinite if the law is not proper."""
        return float(self._call("log_normaliser", law=law))

    def mean(self, law: Law) -> Point:
        """The mean of mu; on a circle or a sphere, its direction."""
        return self._call("mean", law=law)

    def mean_of(self, law: Law, statistic: Function) -> float:
        """The mean of a function of mu."""
        return float(self._call("mean_of", law=law, statistic=statistic))

    def mean_deviance(self, law: Law, x: Point) -> float:
        """The mean of d(x, mu)."""
        return float(self._call("mean_deviance", law=law, x=x))

    def radius(self, law: Law, level: float) -> float:
        """Of the ball about the centre that holds this probability, on a sphere or a hyperboloid."""
        return float(self._call("radius", law=law, level=level))

    def divergence(self, first: Law, second: Law) -> float:
        """KL(first || second), of two conjugate laws."""
        return float(self._call("divergence", first=first, second=second))

    def losses(self) -> list[str]:
        """The losses for which the mode is the Bayes estimate under this base."""
        return list(self._call("losses"))

    def loss(self, name: str, mu: Point, estimate: Point) -> float:
        """One of those losses."""
        return float(self._call("loss", name=name, mu=mu, estimate=estimate))

    def risks(self, posterior: Law, estimate: Point) -> dict[str, Risk]:
        """Under each loss, the posterior risk of the mode, and what this estimate adds to it."""
        risks = self._call("risks", posterior=posterior, estimate=estimate)
        return {loss: Risk(**parts) for loss, parts in risks.items()}

    def information(self, prior: Law, data: Law) -> float:
        """What the prior contributed: KL(posterior || normalised likelihood)."""
        return float(self._call("information", prior=prior, data=data))

    def density_divergence(self, log_density: Function, law: Law) -> float:
        """KL(density || law). The density need not be normalised."""
        return float(self._call("density_divergence", log_density=log_density, law=law))

    def project(self, log_density: Function) -> Projection:
        """The conjugate law nearest to a density."""
        return Projection(**self._call("project", log_density=log_density))

    def multiplied(self, prior: Law, data: Law, functions: Sequence[Function], size: float) -> NonConjugate:
        """A prior that is not conjugate, yet keeps the posterior mean of f: this one times 1 + size g, where g
        combines four bounded functions."""
        return NonConjugate(**self._call("multiplied", prior=prior, data=data, functions=functions, size=size))

    def tilted(self, prior: Law, data: Law, tilt: Function, size: float) -> NonConjugate:
        """Another such: a conjugate prior, refitted, times exp(size tilt)."""
        return NonConjugate(**self._call("tilted", prior=prior, data=data, tilt=tilt, size=size))

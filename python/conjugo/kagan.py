"""Kagan's toolkit: Pearson laws, ADM, projected scores, information, closed families and hierarchies.

A function of one variable is a callable, or a formula in x. A log density need not be normalised. An argument that is
left as None takes the library's default.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from conjugo import laws
from conjugo._conjugate import Function
from conjugo._core import call
from conjugo._results import Fit, Model

Array = NDArray[np.float64]
Range = tuple[float, float]


def _with_law(found: dict[str, Any]) -> dict[str, Any]:
    parameters = found.pop("parameters")
    return found | {"law": getattr(laws, found["law"])(**parameters)}


class PearsonLaw(NamedTuple):
    """f'/f = -(d z + c1) / (c0 + c1 z + c2 z^2), with z measured from the mean. `kappa` settles the type."""

    type: str
    law: laws.Law
    d: float
    c0: float
    c1: float
    c2: float
    kappa: float


def pearson_law(mean: float, variance: float, skewness: float, kurtosis: float) -> PearsonLaw:
    """The Pearson law with these moments. `conjugo.pearson` fits one to values.

    >>> pearson_law(0, 1, 1, 4.5).type
    'III'
    """
    return PearsonLaw(**_with_law(call("pearson_law", locals())))


class Adm(NamedTuple):
    type: str
    law: laws.Law
    family: str
    mean: float  # where the density times Q is greatest
    m: float  # Q times the curvature there
    variance: float
    error: float  # the most by which the two laws differ on any set
    divergence: float


def adm(
    log_density: Function,
    family: str | None = None,
    range: Range | None = None,
    location: float | None = None,
    scale: float | None = None,
) -> Adm:
    """Put a Pearson law in the place of a density, by its mode and curvature after an adjustment.

    `family` is normal, gamma, beta, inverse-gamma, beta-prime, pearson-iv, pearson, or the best of them.

    >>> round(adm("2 * log(x) - 2 * x", "gamma", range=(0, np.inf)).mean, 6)
    1.5
    """
    return Adm(**_with_law(call("adm", locals())))


@dataclass(frozen=True)
class MomentModel:
    """The mean and covariance of some statistics, as functions of the array theta.

    With `by_row` each is given the observation's row too, to look up its covariates. The mean's Jacobian has a row for
    each statistic; left out, it is found by differences.
    """

    mean: Callable[..., ArrayLike]
    covariance: Callable[..., ArrayLike]
    jacobian: Callable[..., ArrayLike] | None = None
    by_row: bool | None = None


class ProjectedScore(NamedTuple):
    """The score is constant + weights' T."""

    constant: Array
    weights: Array
    information: Array


class ScoreFit(NamedTuple):
    """Unless `stop` is "converged", the estimate is the last one tried. The sandwich needs only the right mean."""

    estimate: Array
    standard_errors: Array
    sandwich_errors: Array
    information: Array
    covariance: Array
    sandwich: Array
    dispersion: float
    steps: int
    stop: str


def projected_score(model: MomentModel, theta: ArrayLike, row: int | None = None) -> ProjectedScore:
    """The best estimating function that is linear in the statistics.

    >>> projected_score(MomentModel(mean=lambda t: t, covariance=lambda t: t), theta=4).information.round(6)
    array([[0.25]])
    """
    return ProjectedScore(**call("projected_score", locals()))


def solve_projected_score(
    model: MomentModel,
    statistics: ArrayLike,
    start: ArrayLike,
    estimate_dispersion: bool | None = None,
    most_steps: int | None = None,
) -> ScoreFit:
    """Its root, for statistics with a row for each observation.

    >>> solve_projected_score(MomentModel(lambda t: t, lambda t: t), [1, 2, 6], start=1).estimate.round(6)
    array([3.])
    """
    return ScoreFit(**call("solve_projected_score", locals()))


def quasi_likelihood(
    y: ArrayLike,
    covariates: ArrayLike,
    link: str | None = None,
    variance: str | None = None,
    weights: ArrayLike | None = None,
    offset: ArrayLike | None = None,
    intercept: bool | None = None,
    estimate_dispersion: bool | None = None,
    most_steps: int | None = None,
    threads: int | None = None,
) -> ScoreFit:
    """Regression that assumes only the link and the variance function: a family's name, or a formula in the mean x.

    >>> quasi_likelihood([1, 0, 4, 5, 11], [0, 1, 2, 3, 4], link="log", variance="poisson").estimate.round(4)[1:]
    array([0.7186])
    """
    return ScoreFit(**call("quasi_likelihood", locals()))


def location_and_scale(
    x: ArrayLike,
    skewness: float | None = None,
    kurtosis: float | None = None,
    scale: float | None = None,
    covariates: ArrayLike | None = None,
    most_steps: int | None = None,
) -> ScoreFit:
    """The location, any slopes and the scale, from x and its square. What is left out of the shape is estimated.

    >>> location_and_scale([1, 3, 5, 7], skewness=0, kurtosis=3).estimate.round(4)
    array([4.    , 2.2361])
    """
    return ScoreFit(**call("location_and_scale", locals()))


def efficiency(projected: ArrayLike, full: ArrayLike) -> Array:
    """For each parameter, the variance that the full model's information allows over that of the projected score."""
    return np.asarray(call("efficiency", locals()))


class LeastFavourable(NamedTuple):
    verdict: str  # exists, does_not_exist or undecided
    why: str
    natural: Callable[[ArrayLike], Array] | None
    cumulant: Callable[[ArrayLike], float] | None


def least_favourable(model: MomentModel, thetas: ArrayLike, row: int | None = None) -> LeastFavourable:
    """The exponential family that has these moments, judged at two or more parameters and between them.

    >>> least_favourable(MomentModel(lambda t: t, lambda t: t), [1, 2, 3]).verdict
    'exists'
    """
    return LeastFavourable(**call("least_favourable", locals()))


@dataclass(frozen=True)
class SamplingModel:
    """The law of one value, whose range does not move with theta.

    It is a callable of x and the array theta; or a formula in x and the names in `parameters`; or a `law` of
    `conjugo.laws`, whose parameters that are not `fixed` are theta.
    """

    log_density: Callable[[float, Array], float] | str | None = None
    parameters: Sequence[str] | None = None
    range: Range | None = None
    discrete: bool | None = None
    law: str | None = None
    fixed: Mapping[str, float] | None = None


def fisher_information(model: SamplingModel, theta: ArrayLike) -> Array:
    """That of one value.

    >>> fisher_information(SamplingModel(law="Poisson"), 4).round(6)
    array([[0.25]])
    """
    return np.asarray(call("fisher_information", locals()))


def information_of_statistic(model: SamplingModel, theta: ArrayLike, statistic: Function) -> Array:
    """That of a function of one value, which may have jumps and flat parts."""
    return np.asarray(call("information_of_statistic", locals()))


def information_of_sum(model: SamplingModel, theta: ArrayLike, values: int) -> Array:
    """That of the sum, or the mean, of so many independent values."""
    return np.asarray(call("information_of_sum", locals()))


def moments_under(model: SamplingModel, statistics: Sequence[Function]) -> MomentModel:
    """The mean and covariance of these functions of a value, for a projected score."""
    return MomentModel(**call("moments_under", locals()))


def cramer_rao_bound(information: ArrayLike, values: float, jacobian: ArrayLike | None = None) -> Array:
    """The least covariance of an unbiased estimate of theta, or of a function with this Jacobian."""
    return np.asarray(call("cramer_rao_bound", locals()))


class LinearInformation(NamedTuple):
    bound: Array  # A' V^-1 A: no law with these moments has less
    extra: Array  # what normal values gain where V depends on theta
    normal: Array


def linear_information(
    design: ArrayLike, covariance: Callable[[Array], ArrayLike], theta: ArrayLike
) -> LinearInformation:
    """The information in values whose mean is design @ theta."""
    return LinearInformation(**call("linear_information", locals()))


class Perturbation(NamedTuple):
    before: float
    exact: float
    mean_squared_bend: float
    expansion: float
    stam_bound: float


def perturbation(log_noise: Function, variance: float, log_error: Function | None = None) -> Perturbation:
    """A location's information once the noise gains an error of this variance: normal, unless its density is given."""
    return Perturbation(**call("perturbation", locals()))


class ClosedPoissonFamily(NamedTuple):
    total: int
    samples: int
    log_w: float
    mean: float
    variance: float
    moment: Callable[[int], float]
    log_density: Callable[[float], float]


def closed_poisson_family(
    log_prior: Function, sample_size: int, sums: Sequence[int] | None = None
) -> ClosedPoissonFamily:
    """The law of a Poisson rate under any proper prior, after samples of one size whose counts have these sums.

    >>> round(closed_poisson_family("-2 * log(x)^2 - log(x)", 3, [4, 7]).mean, 4)
    1.5613
    """
    return ClosedPoissonFamily(**call("closed_poisson_family", locals()))


def posterior_mean(model: Fit | Model, statistic: Callable[[dict[str, Any]], float]) -> float:
    """The posterior mean of a function of a dict of the hyperparameters: centre, strength, precision and terms."""
    return float(call("posterior_mean", locals()))


class Tower(NamedTuple):
    direct: float  # E(eta | X)
    iterated: float  # E{E(eta | theta) | X}: the same in a chain, and not otherwise
    corrected: float  # E{E(eta | theta, X) | X}: always the same


def tower(
    log_hyperprior: Function,
    log_prior: Callable[[float, float], float],
    log_likelihood: Callable[[float, float], float],
    eta_range: Range | None = None,
    theta_range: Range | None = None,
) -> Tower:
    """A hyperparameter's posterior mean, directly and through the parameter.

    `log_prior`, which must be normalised, and `log_likelihood` are functions of theta and eta.
    """
    return Tower(**call("tower", locals()))

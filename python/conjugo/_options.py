"""The types of the verbs' keyword arguments, for type checkers. The library has their meanings and defaults."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from typing import Any, TypedDict

from conjugo._conjugate import Family
from conjugo._results import Fit

Names = str | Sequence[str]
Path = str | os.PathLike[str]
Numbers = Any  # a number, or anything that NumPy reads as some
Prior = Path | Mapping[str, Any] | Fit


class Threads(TypedDict, total=False):
    threads: int


class Values(Threads, total=False):
    family: Family
    value: Names
    weight: str | float
    units: str
    base: str


class Groups(Values, total=False):
    by: Names
    exposure: str
    trials: str
    se: str
    variance: str
    df: str | float
    precision: str | float


class Covariates(Groups, total=False):
    covariates: Names
    factors: Names
    level: float


class Learning(Covariates, total=False):
    method: str
    components: str | int
    size_trend: str | bool
    dispersion: str | bool
    spreads: str
    plain: bool
    seed: int


class Estimates(TypedDict, total=False):
    interval: str
    columns: Names
    model: Path


class FitOptions(Learning, Estimates, total=False): ...


class CheckOptions(Learning, total=False):
    replicates: int


class UpdateOptions(Covariates, Estimates, total=False):
    prior: Prior
    predictive: bool
    next_precision: float
    leave_one_out: bool
    information: bool


class RiskOptions(Groups, total=False):
    prior: Prior
    estimate: Names


class ProjectOptions(Values, total=False):
    density: str
    model: Path


class LawOptions(Threads, total=False):
    law: str
    parameters: Mapping[str, str | Numbers]
    at: Numbers
    value: Names
    functions: Names
    fit: bool
    draws: int
    seed: int


class PearsonOptions(Threads, total=False):
    value: str
    by: Names
    moments: Numbers
    method: str
    type: str
    quantiles: Numbers
    model: Path


class GeometryOptions(Threads, total=False):
    family: Family
    at: Numbers
    precision: float
    base: str


class GlmIdentityOptions(Threads, total=False):
    family: Family
    value: str
    fitted: str
    other: str
    precision: str
    exposure: str
    trials: str


class ConformanceOptions(Threads, total=False):
    family: Family
    seed: int

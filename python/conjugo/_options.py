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


class Rows(Values, total=False):
    by: Names
    exposure: str
    trials: str
    se: str
    variance: str
    df: str | float
    precision: str | float


class Covariates(Rows, total=False):
    covariates: Names
    factors: Names
    level: float


class Learning(Covariates, total=False):
    base: str
    baselines: Names | Mapping[str, str]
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
    above: float
    below: float
    arc: Numbers
    cap: Numbers
    fdr: float


class Files(TypedDict, total=False):
    model: Path
    report: Path


class FitOptions(Learning, Estimates, Files, total=False): ...


class SummarizeOptions(Rows, total=False):
    covariates: Names
    factors: Names
    baselines: Names | Mapping[str, str]


class MergeOptions(SummarizeOptions, total=False):
    decay: float
    allow_repeats: bool


class RankOptions(FitOptions, total=False):
    top: int


class CompareOptions(Learning, total=False):
    groups: str | Sequence[object]
    control: object
    lowest_is_best: bool
    prior: Prior


class PredictOptions(Covariates, Estimates, total=False):
    prior: Prior
    next_precision: str | float
    conflict: bool
    draws: int
    seed: int


class BorrowOptions(Rows, total=False):
    components: int
    robust: float
    vague: str | Mapping[str, float]
    model: Path


class PowerOptions(TypedDict, total=False):
    family: str
    prior: Prior
    size: float
    sd: float
    treated_size: float
    treated_prior: str | Mapping[str, float]
    above: float
    below: float
    confidence: float
    truths: Numbers
    effects: Numbers


class CheckOptions(Learning, total=False):
    replicates: int


class UpdateOptions(Covariates, Estimates, Files, total=False):
    base: str
    conflict: bool
    prior: Prior
    predictive: bool
    next_precision: float
    leave_one_out: bool
    information: bool


class RiskOptions(Rows, total=False):
    base: str
    prior: Prior
    estimate: Names


class ProjectOptions(Values, total=False):
    base: str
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

"""Times the laws that bench/laws.py has no SciPy peer for, each beside the nearest that it has."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Any

import conjugo
import numpy as np

from laws import LAWS, POINT, Array, Timer, columns

COUNT = 2000  # some take quadrature for each element
FUNCTIONS = ("logpdf", "cdf", "ppf", "rvs")
HEADER = ["Law", "Nearest", *FUNCTIONS]
Parameters = Callable[[Array, Array], list[Any]]

OTHERS: dict[str, tuple[str, Parameters]] = {
    "Axial": ("VonMises", lambda a, b: [0, a]),
    "Hyperbola": ("Harmonic", lambda a, b: [b, a]),
    "InverseGaussianMean": ("InverseGaussian", lambda a, b: [b, a]),
    "TweedieMean": ("Harmonic", lambda a, b: [b, a]),
    "HyperbolicSecantMean": ("Harmonic", lambda a, b: [b, a]),
    "HyperbolicSecant": ("Harmonic", lambda a, b: [b, a]),
    "Tweedie": ("BetaBinomial", lambda a, b: [b, a]),
    **{
        f"{name}Predictive": ("BetaBinomial", lambda a, b: [b, a, 3])
        for name in ("InverseGaussian", "Tweedie", "HyperbolicSecant", "VonMises", "Axial", "Hyperbola", "Harmonic")
    },
    "Hyperboloid": ("VonMisesFisher", lambda a, b: [[POINT], 7]),
    "VonMisesFisherPredictive": ("VonMisesFisher", lambda a, b: [[POINT], 7, 3]),
    "HyperboloidPredictive": ("VonMisesFisher", lambda a, b: [[POINT], 7, 3]),
    "PearsonI": ("Beta", lambda a, b: [a, b, 1, 2]),
    "PearsonII": ("Beta", lambda a, b: [a, 1, 2]),
    "PearsonIII": ("Gamma", lambda a, b: [a, 1, b]),
    "PearsonIV": ("StudentT", lambda a, b: [2 + a, b, 1, 2]),
    "PearsonV": ("InverseGamma", lambda a, b: [a + 2, 1, b]),
    "PearsonVI": ("BetaPrime", lambda a, b: [a, b + 2, 1, 2]),
    "PearsonVII": ("StudentT", lambda a, b: [a + 2, 1, b]),
}


def seconds_of(timer: Timer, name: str, make: Parameters) -> dict[str, float]:
    parameters = make(*columns(COUNT))
    is_vector = any(isinstance(one, list) for one in parameters)
    law = getattr(conjugo.laws, name)(*(one[0] if isinstance(one, list) else one for one in parameters))
    values, chances = law.rvs(COUNT, 1), np.random.default_rng(8).uniform(size=COUNT)
    return {
        function: timer(name, function, [chances if function == "ppf" else values, *parameters])[0]
        for function in FUNCTIONS
        if not is_vector or function in ("logpdf", "rvs")
    }


def rows(timer: Timer) -> Iterator[str]:
    """A cell is the nanoseconds an element, and how many times the nearest law's time that is."""
    tuned = {law.name: law.ours for law in LAWS}
    for name, (nearest, make) in OTHERS.items():
        own, peer = seconds_of(timer, name, make), seconds_of(timer, nearest, tuned[nearest])
        cells = (f"{1e9 * own[f] / COUNT:,.0f} ({own[f] / peer[f]:,.1f})" if f in own else "" for f in FUNCTIONS)
        yield f"| {name} | {nearest} | {' | '.join(cells)} |"

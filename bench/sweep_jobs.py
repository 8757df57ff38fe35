"""The jobs of bench/sweep.py: every family and verb, and inputs that nothing was tuned to."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Random = np.random.Generator
Table = dict[str, Array]


@dataclass
class Job:
    name: str
    peer: str  # "baseline", or the name of the nearest job; empty for none
    table: Callable[[Random, int], Table] | None
    options: dict[str, Any] = field(default_factory=dict)
    verb: str = "fit"
    most: int = 1_000_000  # groups; the verb's limit, or what fits in memory


def totals(draw: Callable[[Random, Array, Array], Array], spread: float = 0.4) -> Callable[[Random, int], Table]:
    """A row for each group, drawn from its effect and its size. The sizes are skewed, and all differ."""

    def table(random: Random, groups: int) -> Table:
        sizes = 1 + random.lognormal(1.2, 0.9, groups)
        values = draw(random, random.normal(0.3, spread, groups), sizes).reshape(groups, -1)
        columns = {f"x{j or ''}": np.ascontiguousarray(column, float) for j, column in enumerate(values.T)}
        others = {"n": np.ceil(sizes), "se": sizes**-0.5, "w": random.uniform(0.5, 1, groups)}
        return columns | others | {"e": sizes, "z": random.normal(size=groups)}

    return table


def counts(random: Random, effects: Array, sizes: Array) -> Any:
    return random.poisson(sizes * np.exp(effects))


def successes(random: Random, effects: Array, sizes: Array) -> Any:
    return random.binomial(np.ceil(sizes).astype(int), 1 / (1 + np.exp(-effects)))


def measures(random: Random, effects: Array, sizes: Array) -> Any:
    return random.normal(effects, sizes**-0.5)


def amounts(random: Random, effects: Array, sizes: Array) -> Any:
    return random.gamma(sizes, np.exp(effects) / sizes)


def angles(random: Random, effects: Array, sizes: Array) -> Any:
    return random.vonmises(effects, sizes)


def claims(random: Random, effects: Array, sizes: Array) -> Any:
    root = np.exp(effects / 2)
    return random.gamma(random.poisson(2 * sizes * root), root / (2 * sizes))


def cells(random: Random, effects: Array, sizes: Array) -> Any:
    return random.multinomial(np.ceil(sizes).astype(int), random.dirichlet([4, 3, 2], len(sizes)))


def points(dimension: int) -> Callable[[Random, Array, Array], Array]:
    def draw(random: Random, effects: Array, sizes: Array) -> Any:
        spread = np.sqrt((0.1 + 1 / sizes) * 3 / dimension)[:, None]
        return np.eye(1, dimension) + spread * random.normal(size=(len(sizes), dimension))

    return draw


def events(keys: Callable[[Array], Table]) -> Callable[[Random, int], Table]:
    """Three rows a group on average, in random order. A few groups have most of them."""

    def table(random: Random, groups: int) -> Table:
        group = random.permutation(np.append(np.arange(groups), random.zipf(1.2, 2 * groups) % groups))
        exposure = random.uniform(0.5, 2, len(group))
        rates = random.gamma(5, 0.3, groups)[group]
        measured = {"m": random.normal(rates, 1), "e": exposure}
        return keys(group) | measured | {"x": random.poisson(exposure * rates).astype(float)}

    return table


def named(form: str, numbers: Array) -> Array:
    return np.array([form.format(number) for number in numbers.tolist()], object)


def labelled(random: Random, groups: int) -> Table:
    return totals(successes)(random, groups) | {"g": named("ad{}", np.arange(groups))}


def vector(dimension: int) -> list[str]:
    return [f"x{j or ''}" for j in range(dimension)]


def of(family: str, **options: Any) -> dict[str, Any]:
    return {"family": family, "value": "x"} | options


POISSON = of("poisson", exposure="e")
BINOMIAL = of("binomial", trials="n")
NORMAL = of("normal", se="se")
RATES = totals(counts)
SHORT_KEYS = events(lambda group: {"g": named("s{}", group)})
PRIOR = {"prior": "shape=3,rate=2"}

JOBS = [
    Job("poisson", "baseline", RATES, POISSON),
    Job("binomial", "baseline", totals(successes), BINOMIAL),
    Job("normal", "baseline", totals(measures), NORMAL),
    Job("von-mises", "normal", totals(angles), of("von-mises", precision="e", units="radians")),
    Job("gamma", "poisson", totals(amounts), of("gamma", precision="e")),
    Job("variance", "gamma", totals(amounts), of("variance", df="e")),
    Job("hyperbola", "von-mises", totals(measures), of("hyperbola", precision="e")),
    Job(
        "negative-binomial",
        "poisson",
        totals(lambda r, t, e: r.negative_binomial(e, 1 / (1 + np.exp(t)))),
        of("negative-binomial", precision="e"),
    ),
    Job(
        "inverse-gaussian", "gamma", totals(lambda r, t, e: r.wald(np.exp(t), e)), of("inverse-gaussian", precision="e")
    ),
    Job("tweedie", "gamma", totals(claims), of("tweedie", precision="e")),
    Job("ghs", "gamma", totals(measures), of("ghs", precision="e")),
    Job("axial", "von-mises", totals(lambda r, t, e: angles(r, t, e) / 2), of("axial", precision="e", units="radians")),
    Job("harmonic", "hyperbola", totals(lambda r, t, e: np.exp(measures(r, t, e))), of("harmonic", precision="e")),
    Job("multinomial, 3 cells", "binomial", totals(cells), of("multinomial", value=vector(3))),
    Job("sphere, dimension 3", "von-mises", totals(points(3)), of("von-mises-fisher", value=vector(3), precision="e")),
    Job("hyperboloid, dimension 3", "hyperbola", totals(points(3)), of("hyperboloid", value=vector(3), precision="e")),
    Job(
        "sphere, dimension 768",
        "sphere, dimension 3",
        totals(points(768)),
        of("von-mises-fisher", value=vector(768), precision=768),
        most=10_000,
    ),
    Job("poisson, fractional weights", "baseline", RATES, POISSON | {"weight": "w"}),
    Job("poisson, a covariate", "baseline", RATES, POISSON | {"covariates": "z"}),
    Job("poisson, near-complete pooling", "baseline", totals(counts, 0.02), POISSON),
    Job("normal, near-complete pooling", "baseline", totals(measures, 0.02), NORMAL),
    Job("poisson, level 0.9987", "baseline", RATES, POISSON | {"level": 0.9987}),
    Job("poisson, highest density", "poisson", RATES, POISSON | {"interval": "highest-density"}),
    Job("poisson, method ml", "baseline", RATES, POISSON | {"method": "ml"}),
    Job("poisson, skewed events", "poisson", SHORT_KEYS, POISSON | {"by": "g"}),
    Job("normal, skewed events", "poisson, skewed events", SHORT_KEYS, of("normal", value="m", by="g")),
    Job(
        "poisson, long keys",
        "poisson, skewed events",
        events(lambda group: {"g": named("shop/catalogue/garden/tools/item-{:012d}/reviews", group)}),
        POISSON | {"by": "g"},
    ),
    Job(
        "poisson, compound keys",
        "poisson, skewed events",
        events(lambda group: {"g": named("region {}", group % 97), "h": named("store {}", group // 97)}),
        POISSON | {"by": ["g", "h"]},
    ),
    Job("rank", "poisson", RATES, POISSON, "rank"),
    Job("thresholds with fdr", "poisson", RATES, POISSON | {"above": 1.5, "fdr": 0.1}),
    Job("check", "poisson", RATES, POISSON, "check"),
    Job("summarize", "poisson, skewed events", SHORT_KEYS, POISSON | {"by": "g"}, "summarize"),
    Job("update", "poisson, skewed events", SHORT_KEYS, POISSON | PRIOR | {"by": "g"}, "update"),
    Job(
        "update, leaving one out", "update", SHORT_KEYS, POISSON | PRIOR | {"by": "g", "leave_one_out": True}, "update"
    ),
    Job("update, predictive", "update", SHORT_KEYS, POISSON | PRIOR | {"by": "g", "next_precision": 2}, "update"),
    Job("risk", "update", SHORT_KEYS, POISSON | PRIOR | {"by": "g"}, "risk"),
    Job("predict", "poisson", RATES, POISSON | PRIOR | {"next_precision": 3}, "predict"),
    Job("compare", "binomial", labelled, BINOMIAL | {"by": "g"}, "compare", 10_000),
    Job("borrow", "binomial", totals(successes), BINOMIAL, "borrow"),
    Job("project", "gamma", totals(amounts), of("gamma"), "project"),
    Job("pearson", "gamma", totals(amounts), {"value": "x", "quantiles": 0.99}, "pearson"),
    Job(
        "law", "gamma", totals(amounts), {"law": "Gamma", "parameters": {"shape": "e", "rate": 2}, "value": "x"}, "law"
    ),
    Job("glm-identity", "gamma", totals(amounts), of("gamma", fitted="e", other="w"), "glm-identity"),
    Job("power", "", None, PRIOR | {"family": "poisson", "size": 40, "treated_size": 40, "above": 0}, "power", 20),
    Job("geometry", "", None, {"family": "gamma", "at": [1, 2, 5]}, "geometry", 20),
    Job("conformance", "", None, {"family": "gamma"}, "conformance", 20),
]

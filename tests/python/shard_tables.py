"""A table for each family, and what it means for a fit from shards to match that of one machine."""

import numpy as np
import polars as pl
import pytest
from numpy.testing import assert_allclose

GROUPS = 5000  # above 4,096, the driver's subsample is not the whole table
TOLERANCE = 1e-8
VECTOR = {"value": ["x", "x2", "x3"]}


def counts(random, t, e):
    shares = np.column_stack([np.exp(t), np.exp(-0.3 * t), np.ones(len(t))])
    return random.multinomial(np.ceil(4 * e).astype(int), shares / shares.sum(axis=1, keepdims=True))


def points(random, t, e):
    return random.normal(np.column_stack([np.sin(t), 0.3 * np.sin(7 * t), np.cos(t)]), 0.3)


# Values from each row's effect t and size e; the options; and those that give a precision, where no rows repeat.
FAMILIES = {
    "normal": (lambda r, t, e: r.normal(t, 0.3), {}, {"precision": 11}),
    "poisson": (lambda r, t, e: r.poisson(e * np.exp(t)), {"exposure": "e"}, {}),
    "binomial": (lambda r, t, e: r.binomial(np.ceil(4 * e).astype(int), 1 / (1 + np.exp(-t))), {"trials": "n"}, {}),
    "gamma": (lambda r, t, e: r.gamma(4, np.exp(t) / 4), {}, {"precision": 4}),
    "variance": (lambda r, t, e: r.chisquare(6, len(t)) * np.exp(t) / 6, {"df": 6}, {}),
    "von-mises": (lambda r, t, e: r.vonmises(t, 8), {"units": "radians"}, {"precision": 8}),
    "hyperbola": (lambda r, t, e: r.normal(t, 0.3), {}, {"precision": 11}),
    "negative-binomial": (lambda r, t, e: r.negative_binomial(5, 1 / (1 + np.exp(t))), {"precision": 5}, {}),
    "inverse-gaussian": (lambda r, t, e: r.wald(np.exp(t), 8), {}, {"precision": 8}),
    "tweedie": (lambda r, t, e: r.gamma(r.poisson(4 * np.exp(t / 2)), np.exp(t / 2) / 4), {"precision": 2}, {}),
    "ghs": (lambda r, t, e: r.normal(t, np.sqrt((1 + t * t) / 6)), {"precision": 6}, {}),
    "axial": (lambda r, t, e: np.degrees(r.vonmises(t, 8)) / 2, {"units": "degrees"}, {"precision": 8}),
    "harmonic": (lambda r, t, e: r.lognormal(t, 0.3), {}, {"precision": 11}),
    "multinomial": (counts, VECTOR, {}),
    "von-mises-fisher": (points, VECTOR, {"precision": 11}),
    "hyperboloid": (points, VECTOR, {"precision": 11}),
}


def rows_of(family, groups=GROUPS, replicates=True, slope=0.0, effects=None, scale=1):
    """Rows in random order, and the options that fit them but for `by`."""
    random = np.random.default_rng(groups)
    draw, options, precision = FAMILIES[family]
    group = random.permutation(np.repeat(np.arange(groups), random.integers(2, 6, groups) if replicates else 1))
    z, region, batch = random.normal(size=groups), np.arange(groups) % 3, np.arange(groups) % 2
    effects = random.normal(0.3, 0.4, groups) if effects is None else effects
    sizes = scale * random.uniform(1, 4, len(group))
    values = draw(random, (effects + slope * (z + region - batch))[group], sizes).reshape(len(group), -1)
    table = pl.DataFrame(
        {"g": group, "e": sizes, "n": np.ceil(4 * sizes), "z": z[group], "region": region[group], "batch": batch[group]}
        | dict(zip(VECTOR["value"], values.T, strict=False))
    ).with_columns(g=pl.format("site {}", "g"), region=pl.format("r{}", "region"))
    return table, {"family": family, "value": "x"} | options | ({} if replicates else precision)


def assert_close(found, expected, tolerance, path="model"):
    if isinstance(expected, dict):
        assert list(found) == list(expected), path
        for key in expected:
            assert_close(found[key], expected[key], tolerance, f"{path}.{key}")
    elif isinstance(expected, list | np.ndarray):
        assert len(found) == len(expected), path
        for j, (one, other) in enumerate(zip(found, expected, strict=True)):
            assert_close(one, other, tolerance, f"{path}[{j}]")
    elif isinstance(expected, float):
        assert found == pytest.approx(expected, rel=tolerance, abs=tolerance, nan_ok=True), path
    else:
        assert found == expected, path


def weighted_nodes(model):
    """Nodes count by their weights: rounding moves those far out in a tail, on one machine as well."""
    numbers = ("centre", "strength", "precision")
    return [
        node | {key: np.ravel(node[key]) * node["weight"] for key in numbers if key in node}
        for node in model.get("nodes", [])
    ]


def assert_same_fit(found, groups, expected, by, tolerance=TOLERANCE, node_tolerance=TOLERANCE):
    """`groups` are those of `found`, as a Polars frame in any order."""
    assert groups.columns == expected.groups.columns
    labels = groups.columns[: len(by) if isinstance(by, list) else 1]
    ours, theirs = (one.with_columns(pl.col(labels).cast(pl.String)).sort(labels) for one in (groups, expected.groups))
    assert ours[labels].equals(theirs[labels])
    for name in groups.columns[len(labels) :]:
        one, other = (side[name].cast(pl.Float64).to_numpy() for side in (ours, theirs))
        assert_allclose(one, other, rtol=tolerance, atol=tolerance / 10, err_msg=name)
    assert_close(found.model | {"nodes": None}, expected.model | {"nodes": None}, tolerance)
    assert_close(weighted_nodes(found.model), weighted_nodes(expected.model), node_tolerance, "nodes")
    assert found.account == expected.account
    # The driver's notices come before any estimate is computed.
    assert found.notices == [notice for notice in expected.notices if not notice.startswith("An sd of inf")]

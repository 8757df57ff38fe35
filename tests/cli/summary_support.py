"""Seeded tables for every family, and the comparison of two fits."""

import json

import numpy as np
import polars as pl
from command import fit_arguments, run
from numpy.testing import assert_allclose

OWN = {"h": ["sinh(x)", "cosh(x)"], "f": ["-sinh(x)", "cosh(x)"], "domain": ["-inf", "inf"]}
FAMILIES = {
    "normal": dict(value="real"),
    "poisson": dict(value="count", exposure="total"),
    "binomial": dict(value="count", trials="total"),
    "gamma": dict(value="positive"),
    "von-mises": dict(value="degrees", units="degrees"),
    "hyperbola": dict(value="real"),
    "negative-binomial": dict(value="count", precision=3),
    "inverse-gaussian": dict(value="positive"),
    "ghs": dict(value="real", precision=2),
    "tweedie": dict(value="positive", precision=2),
    "multinomial": dict(value="count,total"),
    "axial": dict(value="degrees", units="degrees"),
    "harmonic": dict(value="positive"),
    "von-mises-fisher": dict(value="degrees,latitude", units="degrees"),
    "hyperboloid": dict(value="real,other"),
    "variance": dict(value="real"),
}


def rows_of(seed, groups=20, each=6):
    random = np.random.default_rng(seed)
    size = groups * each
    group = random.permutation(np.arange(size) % groups)
    shift = random.normal(size=groups)[group]
    real = shift + random.normal(size=size)
    total = random.integers(20, 30, size)
    return pl.DataFrame(
        {
            "g": [f"group {code}" for code in group],
            "x": shift + random.normal(size=groups)[group],
            "kind": [f"kind {code % 3}" for code in group],
            "real": real,
            "other": random.normal(size=size),
            "positive": np.exp(real / 2),
            "count": random.binomial(total, 1 / (1 + np.exp(1.5 - shift / 2))),
            "total": total,
            "degrees": 25 * real % 360,
            "latitude": random.uniform(10, 40, size),
            "uneven": shift + random.normal(size=size) * 10 ** random.uniform(-1, 0.5, groups)[group],
            "clumped": 4 * random.poisson(total * np.exp(shift / 2) / 20),
        }
    )


def split(rows, parts, random):
    """Into parts of very unequal sizes, none empty."""
    cuts = np.sort(random.choice(np.arange(1, len(rows)), parts - 1, replace=False))
    return [rows[at] for at in np.split(random.permutation(len(rows)), cuts)]


def summarize(rows, path, family, **flags):
    done = run(*fit_arguments(rows.to_dict(), family, flags, "summarize"), "-o", path)
    assert done.returncode == 0, done.stderr
    return path


def metadata_of(path):
    return json.loads(pl.read_parquet_metadata(path)["conjugo"])


def frame_of(table):
    if isinstance(table, pl.DataFrame):
        return table
    return pl.DataFrame({name: list(cells) if cells.dtype == object else cells for name, cells in table.items()})


def assert_same_table(found, expected, by="g", tolerance=1e-10):
    """To a share of each number, or of its column's spread where it is near zero."""
    found, expected = (frame_of(table).sort(by) if by else frame_of(table) for table in (found, expected))
    assert found.columns == expected.columns
    for column in expected:
        if column.dtype.is_numeric():
            cells = column.cast(pl.Float64).to_numpy()
            finite = cells[np.isfinite(cells)]
            spread = finite.std() if len(finite) else 0
            assert_allclose(found[column.name].to_numpy(), cells, tolerance, tolerance * spread, err_msg=column.name)
        else:
            assert found[column.name].to_list() == column.to_list()


def assert_same_model(found, expected, tolerance=1e-10):
    for key in ("family", "status", "groups", "rows", "rows_skipped", "choices", "hyperparameters"):
        assert found[key] == expected[key], key
    for key in ("log_marginal", "precision", "dispersion"):
        assert_allclose(found.get(key) or 0, expected.get(key) or 0, tolerance, err_msg=key)
    for ours, theirs in zip(found["components"], expected["components"], strict=True):
        assert_allclose(float(ours["strength"]), float(theirs["strength"]), tolerance, err_msg="strength")
        assert_allclose(ours["centre"], theirs["centre"], tolerance, tolerance, err_msg="centre")

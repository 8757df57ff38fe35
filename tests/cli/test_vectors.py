"""Fitting families of many coordinates."""

import json

import numpy as np
import polars as pl
import pytest
from command import angle_gap, fit, refusal
from pytest import approx
from scipy import optimize, stats


def named(matrix):
    return {f"x{j}": column for j, column in enumerate(np.transpose(matrix))}


def stacked(result, prefix):
    return np.column_stack([result[name] for name in result.groups.columns if name.startswith(prefix + "_")])


def test_mcmurdo(shared):
    known = json.loads((shared / "reference/expected.json").read_text())["mcmurdo"]
    known = next(entry for name, entry in known.items() if name.startswith("hierarchy"))
    table = pl.read_csv(shared / "reference/mcmurdo_specimens.csv").filter(polarity="n")
    result = fit(table.to_dict(), "von-mises-fisher", value="dec_deg,inc_deg", by="site", units="degrees", method="ml")
    assert result.model["log_marginal"] == approx(known["log_marginal"], abs=1e-8)
    assert (result.model["precision"], result.strength) == approx((known["kappa"], known["kappa0"]), rel=1e-8)
    assert result.centre == approx([known["prior_mean"]["azimuth_deg"], known["prior_mean"]["elevation_deg"]], abs=1e-7)


@pytest.mark.parametrize("family, twin", [("von-mises-fisher", "von-mises"), ("hyperboloid", "hyperbola")])
def test_one_dimension_is_the_scalar_family(family, twin):
    random = np.random.default_rng(1)
    group = np.repeat(range(12), 4)
    x = random.normal(random.normal(1, 0.4, 12)[group], 0.5)
    circle = twin == "von-mises"
    columns = named(np.column_stack([np.cos(x), np.sin(x)] if circle else [np.sinh(x)]))
    for method, tolerance in (("ml", 1e-7), ("bayes", 0.03)):
        ours = fit(columns | {"g": group}, family, value=",".join(columns), by="g", method=method)
        theirs = fit(
            {"x": x, "g": group}, twin, value="x", by="g", method=method, **(dict(units="radians") if circle else {})
        )
        points = stacked(ours, "estimate")
        estimate = np.arctan2(points[:, 1], points[:, 0]) if circle else np.arcsinh(points[:, 0])
        assert angle_gap(estimate, theirs["estimate"]) / theirs["sd"] == approx(0, abs=tolerance)
        assert (ours["radius"] - angle_gap(theirs["upper"], theirs["lower"]) / 2) / theirs["sd"] == approx(
            0, abs=tolerance
        )


def test_two_cells_are_the_binomial():
    hits, trials = np.array([3, 0, 7, 4, 12, 2, 5, 9, 1, 6]), np.array([9, 14, 8, 12, 30, 11, 25, 16, 10, 20])
    for method, tolerance in (("ml", 1e-7), ("bayes", 0.06)):
        ours = fit({"a": hits, "b": trials - hits}, "multinomial", value="a,b", method=method)
        theirs = fit({"a": hits, "n": trials}, "binomial", value="a", trials="n", method=method)
        for name in ("estimate", "sd", "lower", "upper"):
            assert (ours[f"{name}_a"] - theirs[name]) / theirs["sd"] == approx(0, abs=tolerance)


def test_multinomial_maximum_with_an_empty_cell():
    random = np.random.default_rng(2)
    counts = np.array([random.multinomial(size, random.dirichlet([4, 2, 1])) for size in random.integers(5, 40, 25)])
    result = fit(named(counts) | {"never": [0] * 25}, "multinomial", value="x0,x1,x2,never", method="ml")
    best = optimize.minimize(
        lambda t: -stats.dirichlet_multinomial.logpmf(counts, np.exp(t), counts.sum(axis=1)).sum(), [1, 1, 1], tol=1e-12
    )
    assert result.model["log_marginal"] == approx(-best.fun, abs=1e-8)
    assert np.multiply(result.centre, result.strength) == approx([*np.exp(best.x), 0], rel=1e-5)


def test_concentration_in_1024_dimensions():
    """SciPy gives 1e-8 here. The value is mpmath's."""
    rows = np.pad([[0.28, 0.96], [0.28, -0.96]], ((0, 0), (0, 1022)))
    pl.DataFrame({"g": ["a", "a"], "v": rows}).write_parquet("rows.parquet")
    result = fit("rows.parquet", "von-mises-fisher", value="v", by="g", method="ml")
    assert result.model["precision"] == approx(311.06699399283804, rel=1e-9)


def test_embeddings_from_a_list_column():
    random = np.random.default_rng(3)
    dimension, groups = 256, 40
    truths = stats.vonmises_fisher(np.eye(dimension)[0], 400).rvs(groups, random_state=random)
    rows = np.concatenate([stats.vonmises_fisher(truth, 200).rvs(3, random_state=random) for truth in truths])
    table = pl.DataFrame({"label": np.repeat(range(groups), 3), "v": 7 * rows.astype(np.float32)})
    table.with_columns(pl.col("v").arr.to_list()).write_parquet("rows.parquet")
    result = fit("rows.parquet", "von-mises-fisher", value="v", by="label")
    assert (result.model["precision"], result.strength) == approx((200, 400), rel=0.08)
    missed, raw_missed = (np.arccos(np.sum(stacked(result, name) * truths, axis=1)) for name in ("estimate", "raw"))
    assert np.all(missed < raw_missed)
    assert np.mean(missed < result["radius"]) >= 0.85


def test_a_sphere_does_not_care_which_way_is_up():
    random = np.random.default_rng(4)
    rows = stats.vonmises_fisher([0, 0, 1], 6).rvs(18, random_state=random)
    rotation = stats.special_ortho_group.rvs(3, random_state=random)
    group = {"g": np.repeat(range(6), 3)}
    plain = fit(named(rows) | group, "von-mises-fisher", value="x0,x1,x2", by="g")
    turned = fit(named(rows @ rotation) | group, "von-mises-fisher", value="x0,x1,x2", by="g")
    assert stacked(turned, "estimate") == approx(stacked(plain, "estimate") @ rotation, abs=1e-5)
    assert turned["radius"] == approx(plain["radius"], rel=1e-5)


def test_refusals():
    angles = {"dec": [350, 10], "inc": [-80, 95]}
    assert "two angles with --units" in refusal(angles, "von-mises-fisher", value="dec,inc", precision=9)
    assert "row 2, column 'inc', value '95'" in refusal(
        angles, "von-mises-fisher", value="dec,inc", precision=9, units="degrees"
    )
    assert "no direction" in refusal(named([[0, 0, 0]]), "von-mises-fisher", value="x0,x1,x2", precision=9)
    assert "at least 2 columns" in refusal({"a": [1]}, "multinomial", value="a")
    pl.DataFrame({"v": [[1.0, 0.0, 0.0], [0.0, 1.0]]}).write_parquet("ragged.parquet")
    assert "must all have 3 elements, and one has 2" in refusal(
        "ragged.parquet", "von-mises-fisher", value="v", precision=9
    )
    pl.DataFrame({"v": [[1.0] * 9000]}).write_parquet("wide.parquet")
    assert "limit is 8192" in refusal("wide.parquet", "von-mises-fisher", value="v", precision=9)

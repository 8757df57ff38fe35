"""The default method against brute-force integration, and its coverage."""

import subprocess

import brute_force
import numpy as np
import pytest
from command import angle_gap, fit
from pytest import approx
from scipy import stats


def worst_error(result, model, groups, points=None, columns=(0, 1, 2, 3)):
    """In posterior standard deviations."""
    exact = brute_force.summaries(model, groups, points)
    got = np.column_stack([result[name][groups] for name in ("estimate", "sd", "lower", "upper")])
    gap = angle_gap(got, exact) if isinstance(model, brute_force.VonMises) else got - exact
    sd = exact[:, 1] if 1 in columns else (exact[:, 3] - exact[:, 2]) / 4
    return np.max(np.abs(gap[:, columns]) / sd[:, None])


def totals(family, groups, shrinkage, mean=1.0):
    random = np.random.default_rng([groups, int(100 * shrinkage)])
    sizes = 5 * 10 ** random.uniform(-0.5, 0.5, groups)
    strength = 5 * shrinkage / (1 - shrinkage)
    if family == "normal":
        values = random.normal(0, np.sqrt(1 / strength + 1 / sizes))
        return values, sizes, brute_force.NormalWithErrors(values, sizes**-0.5)
    if family == "poisson":
        values = random.poisson(sizes * random.gamma(strength * mean, 1 / strength, groups))
        return values, sizes, brute_force.Poisson(values, sizes)
    sizes = np.round(4 * sizes).astype(int)
    values = random.binomial(sizes, random.beta(strength * mean, strength * (4 - mean), groups))
    return values, sizes, brute_force.Binomial(values, sizes)


def check_totals(family, values, sizes, model, points=None):
    result = fit({"y": values, "n": sizes}, family, value="y", precision="n")
    extremes = [int(np.argmin(result["estimate"])), int(np.argmax(result["estimate"]))]
    return worst_error(result, model, extremes, points)


@pytest.mark.parametrize("shrinkage", [0.1, 0.5, 0.95])
@pytest.mark.parametrize("groups", [2, 5, 12, 60])
@pytest.mark.parametrize("family", ["normal", "poisson", "binomial"])
def test_small_tables(family, groups, shrinkage):
    assert check_totals(family, *totals(family, groups, shrinkage)) < 0.03


@pytest.mark.parametrize("mean", [0.2, 0.01])
@pytest.mark.parametrize("family", ["poisson", "binomial"])
def test_sparse_counts(family, mean):
    assert check_totals(family, *totals(family, 8, 0.5, mean)) < 0.03


@pytest.mark.parametrize("mean", [0.01, 0.0002, 1e-9])
def test_a_large_table_of_rare_events(mean):
    assert check_totals("poisson", *totals("poisson", 2500, 0.5, mean), points=50) < 0.03


def test_a_few_informative_groups_among_thousands():
    random = np.random.default_rng(5)
    se = np.r_[np.full(6, 0.3), np.full(2500, 300.0)]
    values = random.normal(0, np.hypot(1, se))
    result = fit({"y": values, "se": se}, "normal", value="y", se="se")
    model = brute_force.NormalWithErrors(values, se)
    model.centre, model.centre_scale = 0, 1
    assert worst_error(result, model, [0, 1, 2], 80) < 0.03


def test_no_events_at_all():
    result = fit({"y": [0] * 5, "e": [10] * 5}, "poisson", value="y", exposure="e")
    assert worst_error(result, brute_force.Poisson([0] * 5, [10] * 5), [0]) < 0.03
    assert result.model["status"] == "boundary" and "hyperprior" in result.notices


# Between them these take every shortcut for large tables: subsamples, the quadratic stand-in, each size of reduced
# grid, one merged member, the plug-in, and tabulated quantiles.
@pytest.mark.parametrize(
    "family, groups, shrinkage",
    [
        ("normal", 500, 0.5),
        ("normal", 3000, 0.8),
        ("normal", 3000, 0.999),
        ("normal", 20_000, 0.6),
        ("normal", 20_000, 0.95),
        ("normal", 20_000, 0.9999),
        ("normal", 40_000, 0.1),
        ("poisson", 3000, 0.93),
        ("poisson", 9000, 0.5),
        ("poisson", 9000, 0.999),
        ("binomial", 9000, 0.97),
    ],
)
def test_large_tables(family, groups, shrinkage):
    assert check_totals(family, *totals(family, groups, shrinkage), points=36) < 0.005


@pytest.mark.parametrize("groups", [3, 8, 40])
@pytest.mark.parametrize("precision", [4, None])
@pytest.mark.parametrize(
    "family, model",
    [
        ("normal", brute_force.Normal),
        ("gamma", brute_force.Gamma),
        ("von-mises", brute_force.VonMises),
        ("hyperbola", brute_force.Hyperbola),
    ],
)
def test_replicates(family, model, precision, groups):
    random = np.random.default_rng(groups)
    sizes = random.integers(3, 8, groups)
    rows = [random.normal(mean, 0.5, size) for mean, size in zip(random.normal(0, 0.4, groups), sizes, strict=True)]
    rows = list(map(np.exp, rows)) if family == "gamma" else rows
    flags = ({"precision": precision} if precision else {}) | ({"units": "radians"} if family == "von-mises" else {})
    result = fit(
        {"g": np.repeat(range(groups), sizes), "x": np.concatenate(rows)},
        family,
        value="x",
        by="g",
        plain=True,
        **flags,
    )
    columns = (0, 2, 3) if family == "gamma" and not precision else (0, 1, 2, 3)  # that mean has no finite variance
    assert worst_error(result, model(rows, precision), [0, 1], 70 if precision else None, columns) < 0.03


@pytest.mark.parametrize("groups", [7, 5000, 200_000])
def test_log_marginal_is_that_of_the_components(groups):
    counts, exposure, _ = totals("poisson", groups, 0.3)
    result = fit({"y": counts, "e": exposure}, "poisson", value="y", exposure="e", plain=True)
    law = stats.nbinom(result.centre * result.strength, result.strength / (result.strength + exposure))
    assert result.model["log_marginal"] == approx(law.logpmf(counts).sum(), abs=1e-3)


def test_the_model_file_reproduces_the_estimates():
    counts, exposure, _ = totals("poisson", 9, 0.5)
    result = fit({"y": counts, "e": exposure}, "poisson", value="y", exposure="e")
    nodes = result.model["nodes"]
    means = [(node["strength"] * node["centre"] + counts) / (node["strength"] + exposure) for node in nodes]
    assert result["estimate"] == approx(
        np.average(means, axis=0, weights=[node["weight"] for node in nodes]), rel=1e-12
    )


def test_coverage_in_a_short_simulation():
    """A cell here has a standard error near one point, so it is each row's average that is held to the promise."""
    output = subprocess.check_output(["conjugo_coverage", "6", "5", "30"], text=True)
    default, plug_in = (
        np.array(
            [
                list(map(float, line.split("|", 2)[2].replace("|", " ").split()))
                for line in table.splitlines()
                if line.count(".") == 8
            ]
        )
        for table in output.split("## ")[1:]
    )
    assert default.shape == (24, 8)
    assert np.all(default.mean(axis=1) >= 93)
    moderate = default[:, [0, 1, 4, 5]].mean(axis=1)
    assert np.all((moderate >= 93) & (moderate <= 97))
    assert plug_in.mean() < 75


def test_posterior_means_of_the_hyperparameters():
    y, se = np.array([2.8, 0.8, -0.3, 0.7, -0.1, 3.1, 1.8, 1.2]), np.array([1.5, 1, 1.6, 1.1, 0.9, 1.1, 1, 0.4])
    means = fit({"y": y, "se": se}, "normal", value="y", se="se").model["posterior_means"]
    log_strength = np.linspace(-15, 25, 4001)
    weights = 1 / (np.exp(-log_strength)[:, None] + se**2)
    centre = weights @ y / weights.sum(1)
    log_mass = (np.log(weights).sum(1) - np.log(weights.sum(1)) - (weights * (y - centre[:, None]) ** 2).sum(1)) / 2
    mass = np.exp(log_mass) * stats.logistic.pdf(log_strength, np.log(se**-2).mean() - np.log(8))
    assert (means["centre"], means["log_strength"]) == approx(
        (np.average(centre, weights=mass), np.average(log_strength, weights=mass)), abs=1e-3
    )

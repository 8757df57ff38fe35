"""What must hold of every family's default fit, whatever the table."""

import conjugo
import numpy as np
import polars as pl
import pytest
from numpy.testing import assert_allclose
from scipy.spatial.transform import Rotation
from shard_tables import FAMILIES, VECTOR, rows_of

pytestmark = pytest.mark.filterwarnings("ignore::conjugo.Notice")
every_family = pytest.mark.parametrize("family", conjugo.families())
few_and_many = pytest.mark.parametrize("groups", [6, 60])
X, XYZ = pl.col("x"), VECTOR["value"]
ENDS = ["estimate", "lower", "upper"]
# A change that is not exact in floating point moves the search, which stops within this of the mode.
SEARCH = 1e-6


def fitted(table, options, **changes):
    return conjugo.fit(table, by="g", **options | changes).groups.sort("g")


def cells(groups, *names):
    """Those columns, and those of each coordinate of a vector."""
    return groups.select(pl.col(f"^{name}(_x.?)?$") for name in names).to_numpy()


def results(groups):
    return cells(groups, *ENDS, "sd", "radius", "shrinkage")


def with_known_precision(family, groups):
    table, options = rows_of(family, groups)
    return table, options | FAMILIES[family][2]


def assert_same_angles(found, expected, turn):
    assert_allclose(np.exp(2j * np.pi * found / turn), np.exp(2j * np.pi * expected / turn), SEARCH)


@few_and_many
@every_family
def test_the_order_of_rows_does_not_matter(family, groups):
    table, options = rows_of(family, groups)
    shuffled = table.sample(fraction=1, shuffle=True, seed=1)
    assert_allclose(results(fitted(shuffled, options)), results(fitted(table, options)), 1e-8, 1e-9)


@every_family
def test_threads_change_no_bit(family):
    table, options = rows_of(family, 9000)  # three chunks of groups
    one, every = (conjugo.fit(table, by="g", threads=threads, **options) for threads in (1, None))
    assert every.groups.equals(one.groups)
    assert every.model == one.model


# For a factor c on the parameter: the changed columns, and the changed options.
SCALED = {
    "normal": lambda c: ({"x": X * c}, {}),
    "poisson": lambda c: ({"e": pl.col("e") / c}, {}),
    "gamma": lambda c: ({"x": X * c}, {}),
    "variance": lambda c: ({"x": X * c}, {}),
    "inverse-gaussian": lambda c: ({"x": X * c}, {}),
    "tweedie": lambda c: ({"x": X * c}, {"precision": 2 / c**0.5}),
    "harmonic": lambda c: ({"x": X * c}, {}),
}


@few_and_many
@pytest.mark.parametrize("factor", [1e-9, 3.7e8])
@pytest.mark.parametrize("family", SCALED)
def test_estimates_follow_a_change_of_units(family, factor, groups):
    table, options = rows_of(family, groups)
    columns, changes = SCALED[family](factor)
    before, after = fitted(table, options), fitted(table.with_columns(**columns), options, **changes)
    assert_allclose(cells(after, *ENDS, "sd") / factor, cells(before, *ENDS, "sd"), SEARCH, SEARCH / 10)
    assert_allclose(after["shrinkage"], before["shrinkage"], SEARCH)


@few_and_many
@pytest.mark.parametrize(("family", "origin"), [("normal", 273.15), ("hyperbola", 40), ("ghs", 0), ("binomial", 1)])
def test_estimates_follow_a_mirror(family, origin, groups):
    table, options = rows_of(family, groups)
    mirrored = table.with_columns(x=(pl.col("n") if family == "binomial" else origin) - X)
    before, after = fitted(table, options), fitted(mirrored, options)
    assert_allclose(origin - cells(after, "estimate", "upper", "lower"), cells(before, *ENDS), SEARCH, SEARCH / 10)
    assert_allclose(cells(after, "sd", "shrinkage"), cells(before, "sd", "shrinkage"), SEARCH)


@pytest.mark.parametrize("family", [name for name in FAMILIES if name not in ("multinomial", "hyperboloid")])
def test_the_units_of_a_covariate_do_not_matter(family):
    table, options = rows_of(family, 60, slope=0.2)
    options |= {"covariates": "z", "plain": True}
    changed = table.with_columns(z=pl.col("z") * 1800 + 32)
    assert_allclose(results(fitted(changed, options)), results(fitted(table, options)), SEARCH, SEARCH / 10)


@few_and_many
@pytest.mark.parametrize(("units", "turn"), [("radians", 2 * np.pi), ("degrees", 360), ("hours", 24)])
@pytest.mark.parametrize(("family", "own_turn", "period"), [("von-mises", 2 * np.pi, 1), ("axial", 360, 0.5)])
def test_angles_follow_a_rotation_in_any_units(family, own_turn, period, units, turn, groups):
    table, options = rows_of(family, groups)
    before = fitted(table, options)
    after = fitted(table.with_columns(x=(X / own_turn + 0.46) * turn), options, units=units)
    assert_same_angles(cells(after, *ENDS) / turn - 0.46, cells(before, *ENDS) / own_turn, period)
    assert_allclose(after["sd"] / turn, before["sd"] / own_turn, SEARCH)


@few_and_many
@pytest.mark.parametrize("family", ["von-mises-fisher", "hyperboloid", "multinomial"])
def test_vectors_follow_a_rotation(family, groups):
    table, options = rows_of(family, groups)
    turn = np.eye(3)[[1, 2, 0]] if family == "multinomial" else Rotation.from_rotvec([0.4, -2, 1]).as_matrix()
    before = fitted(table, options)
    after = fitted(table.with_columns(pl.DataFrame(table[XYZ].to_numpy() @ turn, XYZ)), options)
    assert_allclose(cells(after, "estimate"), cells(before, "estimate") @ turn, SEARCH, SEARCH / 10)
    assert_allclose(cells(after, "radius", "shrinkage"), cells(before, "radius", "shrinkage"), SEARCH)


# Their resultant is not the sum of the rows' sizes, which scales the hyperprior. So only the likelihood is the same.
CURVED = ("von-mises", "axial", "hyperbola", "harmonic", "von-mises-fisher", "hyperboloid")


def total_of(family, rows, options):
    """The one row that has the same likelihood as these. Its precision is in `p`."""
    x = rows[XYZ].to_numpy() if options["value"] == XYZ else rows["x"].to_numpy()
    each = options.get("precision", options.get("df", 1))
    if family in ("poisson", "binomial", "multinomial", "negative-binomial"):
        sizes = {"poisson": rows["e"].sum(), "binomial": rows["n"].sum()}
        total, size = x.sum(axis=0), sizes.get(family, each * len(x))
    elif family in ("von-mises", "axial"):
        unit = 1 if family == "von-mises" else np.pi / 90
        resultant = np.exp(1j * unit * x).sum()
        total, size = np.angle(resultant) / unit, each * abs(resultant)
    elif family in ("hyperbola", "harmonic"):
        grown = np.exp(x) if family == "hyperbola" else x
        ratio, size = np.sqrt(grown.sum() / (1 / grown).sum()), each * np.sqrt(grown.sum() * (1 / grown).sum())
        total = np.log(ratio) if family == "hyperbola" else ratio
    elif family == "von-mises-fisher":
        total = (x / np.linalg.norm(x, axis=1, keepdims=True)).sum(axis=0)
        size = each * np.linalg.norm(total)
    elif family == "hyperboloid":
        length = np.sqrt(np.sqrt(1 + (x * x).sum(axis=1)).sum() ** 2 - (x.sum(axis=0) ** 2).sum())
        total, size = x.sum(axis=0) / length, each * length
    else:
        total, size = x.mean(), each * len(x)
    return {"g": rows["g"][0], "p": float(size)} | dict(zip(XYZ, np.ravel(total).tolist(), strict=False))


@few_and_many
@every_family
def test_rows_and_their_totals_agree_under_plain(family, groups):
    table, options = with_known_precision(family, groups)
    totals = pl.DataFrame([total_of(family, rows, options) for rows in table.partition_by("g")])
    of_totals = options | {flag: "p" for flag in ("exposure", "trials", "df", "precision") if flag in options}
    method = {"plain": True, "method": "ml" if family in CURVED else "bayes"}
    found, expected = fitted(totals, of_totals, **method), fitted(table, options, **method)
    assert_allclose(cells(found, *ENDS, "sd", "radius"), cells(expected, *ENDS, "sd", "radius"), SEARCH, SEARCH / 10)


def weighted(table, weights):
    return table.with_columns(w=weights), {"weight": "w"}


AWKWARD = {
    "as drawn": lambda table, random: (table, {}),
    "one row": lambda table, random: (table[:1], {}),
    "one group": lambda table, random: (table.with_columns(g=pl.lit("all")), {}),
    "two rows": lambda table, random: (table.unique("g", maintain_order=True)[:2], {}),
    "equal rows": lambda table, random: (table.with_columns(pl.exclude("g").first()), {}),
    "faint rows": lambda table, random: weighted(table, 1e-9),
    "certain rows": lambda table, random: weighted(table, 1e11),
    "uneven weights": lambda table, random: weighted(table, 10 ** random.uniform(-8, 8, len(table))),
    "a group of no weight": lambda table, random: weighted(table, (pl.col("g") != "site 0").cast(pl.Float64)),
}
NO_MEAN = {("ghs", "faint rows"), ("negative-binomial", "faint rows")}


@pytest.mark.parametrize("case", AWKWARD)
@every_family
def test_results_are_numbers_and_intervals_nest(family, case):
    table, options = with_known_precision(family, 8)
    table, changes = AWKWARD[case](table, np.random.default_rng(2))
    if (family, case) in NO_MEAN:
        with pytest.raises(ValueError, match="needs more than 1, or its posteriors have no mean"):
            fitted(table, options, **changes)
        return
    fits = [fitted(table, options, level=level, **changes) for level in (0.01, 0.5, 0.95, 0.9999)]
    assert not np.isnan([results(one) for one in fits]).any()
    if "radius" in fits[0].columns:
        outwards = np.array([[one["radius"] for one in fits]])
    else:
        lower, upper = (np.array([cells(one, end) for one in fits]) for end in ("lower", "upper"))
        if turn := {"von-mises": 2 * np.pi, "axial": 180}.get(family):
            middle = lower[0] + (upper[0] - lower[0]) % turn / 2
            lower, upper = -((middle - lower) % turn), (upper - middle) % turn
        assert (lower[0] <= upper[0]).all()
        outwards = np.array([-lower, upper])
    assert (outwards[:, 1:] >= outwards[:, :-1]).all()

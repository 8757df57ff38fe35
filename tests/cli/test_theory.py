"""The dual structure, risks and information, against high-precision values."""

import numpy as np
import pytest
from command import (
    angle_gap,
    case_arguments,
    family_of,
    fit_arguments,
    refusal,
    refused,
    run,
    spelled,
    table,
    theory_cases,
    update,
)
from pytest import approx
from scipy import integrate, special, stats


def by_name(*prefixes):
    cases = theory_cases(*prefixes)
    return pytest.mark.parametrize("case", cases.values(), ids=cases)


def close_to(case, key):
    return approx(np.ravel(case["expected"][key]), rel=case["rtol"], abs=case["rtol"])


def cells(found, name, row):
    return [column[row] for key, column in found.items() if key.rstrip("_0123456789") == name]


@by_name("geometry_")
def test_dual_structure(case):
    inputs = case["inputs"]
    chart = ["--base", "swapped"] if inputs["family"].endswith("_swapped") else []
    points = ",".join(spelled(inputs[key]) for key in ("mu1", "mu2", "mu3"))
    found = table("geometry", "--family", family_of(inputs), "--at", points, "--precision", inputs["tau"], *chart)
    for key in case["expected"]:
        assert cells(found, key, {"d": 1, "L": 1, "KL": 1, "three_point": 2}.get(key, 0)) == close_to(case, key), key


def test_a_circle_has_a_divergence_and_no_dual_coordinates():
    found = table("geometry", "--family", "von-mises", "--at", "0.5,2", "--precision", 3)
    assert list(found) == ["mu", "d", "KL"]
    assert found["KL"][1] == approx(3 * special.i1(3) / special.i0(3) * (1 - np.cos(1.5)), rel=1e-13)
    assert "outside the range" in refused("geometry", "--family", "poisson", "--at", "1,-2")


@pytest.mark.parametrize("family", ["poisson", "gamma", "negative_binomial"])
def test_deviances_of_close_points(family):
    case = theory_cases("stable_deviance")["stable_deviance_close"]
    found = table(
        "geometry", "--family", family.replace("_", "-"), "--at", f"{case['inputs']['x']},{case['inputs']['mu']}"
    )
    assert found["d"][1] == approx(case["expected"][family], rel=case["rtol"], abs=0)


def risks_of(inputs):
    columns, family, flags = case_arguments(inputs, inputs["x"], inputs["tau"])
    own = {f"e{j}": [x] for j, x in enumerate(np.atleast_1d(inputs["estimate"]))}
    return table(*fit_arguments(columns | own, family, flags | dict(estimate=",".join(own)), "risk"))


@pytest.mark.parametrize(
    "name", [name for name in theory_cases("canonical_", "modified_", "mean_prior_", "xi_") if "fails" not in name]
)
def test_risks(name):
    case = theory_cases(name)[name]
    found = risks_of(case["inputs"])
    losses = {"canonical": ["L(e,mu)"], "modified": ["d(e,mu)", "L(e,mu)/theta(e)"]}.get(
        name.split("_")[0], ["L(mu,e)", "J(mu)*L(mu,e)"]
    )
    (row,) = np.flatnonzero(np.isin(found["loss"], losses) & (found["estimator"] == "e0"))
    assert found["estimator"][row - 3 : row].tolist() == ["mode", "raw", "mean"]
    for key, column in (("risk_mode", "mode_risk"), ("risk_gap", "gap"), ("risk_estimate", "risk")):
        if key in case["expected"]:
            assert [found[column][row]] == close_to(case, key), key
    assert (found["gap"][row - 3], found["risk"][row - 3]) == (0, found["mode_risk"][row])


def test_the_raw_estimate_and_the_mean_compete_in_every_group():
    columns = {"g": list("aab"), "y": [1.5, 2.5, 0.4], "guess": [1.0, 1.0, None]}
    flags = dict(value="y", by="g", precision=2, prior="shape=3,rate=2", estimate="guess")
    found = table(*fit_arguments(columns, "gamma", flags, "risk"))
    assert found["g"].tolist() == ["a"] * 8 + ["b"] * 8
    posterior = stats.invgamma(7, scale=10)
    assert found["estimate"][4:8] == approx([10 / 7, 2, posterior.mean(), 1])
    for e, risk in zip(found["estimate"][4:8], found["risk"][4:8], strict=True):
        assert risk == approx(posterior.expect(lambda m, e=e: e / m - 1 - np.log(e / m)), rel=1e-8)
    assert np.isnan(found["risk"][-1])
    columns["guess"] = [1.0, 1.5, 2.0]
    assert "row 2, column 'guess', value '1.5': this column describes a whole group" in refusal(
        columns, "gamma", "risk", **flags
    )


def test_a_raw_rate_of_zero_has_infinite_risk():
    found = table(*fit_arguments({"y": [0]}, "poisson", dict(value="y", prior="shape=3,rate=1"), "risk"))
    assert found["risk"][found["estimator"] == "raw"].tolist() == [np.inf, np.inf]


def test_the_inverse_gaussian_has_no_loss():
    message = refusal({"y": [1.5]}, "inverse-gaussian", "risk", value="y", precision=2, prior="centre=2,strength=3")
    assert "breaks condition (5.2)" in message


@by_name("no_canonical_")
def test_no_canonical_base(case):
    message = refusal(
        {"y": [1]},
        family_of(case["inputs"]),
        "update",
        value="y",
        precision=1,
        prior="centre=1,strength=1",
        base="canonical",
    )
    first, second = case["expected"]["Z"]
    assert f"gives {first:.10g} for the centre 0.5 and {second:.10g} for 3" in message


@pytest.mark.parametrize(
    "family, base, words",
    [
        ("normal", "log-mu", "not always above 0"),
        ("normal", "swapped", "theta that is always above 0"),
        ("ghs", "psi", "theta changes sign"),
        ("poisson", "log-eta", "eta changes sign"),
        ("poisson", "volume", "the same for every centre"),
        ("gamma", "swapped-canonical", "the same for every centre"),
        ("hyperbola", "canonical", "the same for every centre"),
        ("von-mises", "mean", "dual coordinates"),
        ("hyperboloid", "canonical", "same normaliser"),
        ("hyperboloid", "x^2", "one coordinate"),
    ],
)
def test_a_missing_base_says_why(family, base, words):
    flags = dict(value="y", precision=1, prior="centre=1,strength=1", base=base) | (
        dict(units="hours") if family == "von-mises" else {}
    )
    assert words in refusal({"y": [1]}, family, "update", **flags)


def test_the_mean_base_of_a_hyperboloid_in_one_dimension_is_the_hyperbolas():
    rapidities = np.array([0.7, -0.3, 1.6])
    flags = dict(value="x", precision=2, base="mean", information=True)
    line = update({"x": rapidities}, "hyperbola", prior="centre=-0.4,strength=2.5", **flags)
    space = update({"x": np.sinh(rapidities)}, "hyperboloid", prior=f"centre={np.sinh(-0.4)},strength=2.5", **flags)
    for column in ("log_marginal", "information"):
        assert space[column] == approx(line[column], rel=1e-9)
    mode, strength, radius = line["estimate"][0], line["strength"][0], space["radius"][0]
    mass = [
        integrate.quad(lambda m: np.cosh(m) * np.exp(-strength * np.cosh(m - mode)), mode - r, mode + r, epsabs=0)[0]
        for r in (radius, 6)
    ]
    assert mass[0] / mass[1] == approx(0.95, rel=1e-9)


@by_name("least_information_")
def test_the_information_that_a_prior_contributes(case):
    columns, family, flags = case_arguments(case["inputs"], case["inputs"]["x"], case["inputs"]["tau"])
    assert update(columns, family, information=True, **flags)["information"] == close_to(case, "G_conjugate")


@by_name("discount_")
def test_discounting_is_weighing(case):
    inputs = case["inputs"]
    ages = np.arange(len(inputs["x"]), -1, -1)
    weights = inputs["lambda"] ** ages
    columns, family, flags = case_arguments(
        inputs | {"delta": inputs["delta"] * weights[0]}, inputs["x"], inputs["tau"]
    )
    result = update(columns | {"w": weights[1:]}, family, weight="w", **flags)
    assert angle_gap(result["estimate"], case["expected"]["mu_hat"]) == approx(0, abs=case["rtol"])
    assert result["strength"] == close_to(case, "delta_star")


@by_name("glm_")
def test_the_glm_identity(case):
    inputs, mean = case["inputs"], {"log": np.exp, "sqrt": np.square}[case["inputs"]["link"]]
    fitted, other = (
        mean(np.polyval(beta[::-1], inputs["z"])) for beta in (case["expected"]["beta_hat"], inputs["beta_other"])
    )
    found = table(
        *fit_arguments(
            {"y": inputs["y"], "a": fitted, "b": other},
            "poisson",
            dict(value="y", fitted="a", other="b"),
            "glm-identity",
        )
    )
    for key in ("D_y_other", "D_y_fit", "D_fit_other", "remainder"):
        assert found[key.replace("fit", "fitted")] == close_to(case, key)


@pytest.mark.parametrize("seed", [1, 2, 3])
def test_every_family_conforms(seed):
    found = table("conformance", "--seed", seed)
    assert set(found["family"]) == set(table("families")["family"])
    failing = set(zip(*(found[key][found["theory"] == "fails"] for key in ("family", "base", "claim")), strict=True))
    assert failing >= {
        ("inverse-gaussian", "mean", "Pythagoras under L(mu,e)"),
        ("poisson", "the candidate for canonical", "Pythagoras under L(e,mu)"),
        ("multinomial", "mean", "Pythagoras under L(e,mu)"),
        ("hyperbola", "volume", "divergences add up outside the class"),
    }
    assert run("conformance", "--seed", seed).stdout == run("conformance", "--seed", seed).stdout

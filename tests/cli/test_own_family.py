"""A family from a file of formulas must give what the same family gives when it is built in."""

import json
from pathlib import Path

import numpy as np
import pytest
from command import ROOT, angle_gap, fit, refusal, refused, run, table, update
from pytest import approx

LINE = ["-inf", "inf"]
HYPERBOLA = dict(h=["sinh(x)", "cosh(x)"], f=["-sinh(x)", "cosh(x)"], domain=LINE)
FAMILIES = {
    "hyperbola": HYPERBOLA | dict(log_a="-log(2 * besselk(0, tau)) - tau"),
    "normal": dict(h=["x", 1], f=["-x", "x^2 / 2"], domain=LINE, log_a="log(tau / (2 * pi)) / 2"),
    "gamma": dict(
        h=["x", 1],
        f=["1 / x", "log(x)"],
        domain=[0, "inf"],
        base="1 / x",
        log_a="tau * log(tau) - tau - lgamma(tau) - log(x)",
    ),
    "poisson": dict(
        h=["x", 1],
        f=["-log(x)", "x"],
        domain=[0, "inf"],
        base="1 / x",
        counts=True,
        log_a="(x > 0 ? tau * x * log(tau * x) : 0) - tau * x - lgamma(tau * x + 1)",
    ),
    "von-mises": dict(
        h=["cos(x)", "sin(x)"],
        f=["-cos(x)", "-sin(x)"],
        domain=[0, "2 * pi"],
        log_a="tau - log(2 * pi * besseli(0, tau))",
    ),
}


def saved(definition):
    Path("own.json").write_text(json.dumps(definition))
    return "own.json"


def sample(name, groups):
    random = np.random.default_rng(4)
    g = np.repeat(np.arange(groups), 4)
    mu = random.normal(1, 0.6, groups)[g]
    y = {
        "gamma": random.gamma(3, np.exp(mu) / 3),
        "poisson": random.poisson(np.exp(mu - 1)),
        "normal": 500 + 30 * random.normal(mu, 0.5),
    }
    return {"g": g, "y": y.get(name, random.normal(mu, 0.5))}


def both(name, columns, verb="fit", **flags):
    own = fit(columns, saved(FAMILIES[name]), verb=verb, value="y", by="g", **flags)
    return own, fit(
        columns, name, verb=verb, value="y", by="g", **flags | (dict(units="radians") if name == "von-mises" else {})
    )


@pytest.mark.parametrize("strength", [0.3, 4, 1e7])
@pytest.mark.parametrize("name", FAMILIES)
def test_update(name, strength):
    centre = 510 if name == "normal" else 2
    own, known = both(
        name,
        sample(name, 6),
        "update",
        precision=0.01 if name == "normal" else 3,
        prior=f"centre={centre},strength={strength}",
        predictive=True,
    )
    for column in ("raw", "estimate", "strength", "sd", "lower", "upper", "log_marginal", "next_lower", "next_upper"):
        assert own[column] == approx(known[column], rel=1e-7), column


@pytest.mark.parametrize("groups", [6, 150])
@pytest.mark.parametrize("precision", [dict(precision=3), {}])
@pytest.mark.parametrize("name", FAMILIES)
def test_fit(name, precision, groups):
    flags = dict(precision=0.004) if precision and name == "normal" else precision
    own, known = both(name, sample(name, groups), plain=True, **flags)
    for column in ("estimate", "lower", "upper"):
        gap = angle_gap(own[column], known[column]) if name == "von-mises" else own[column] - known[column]
        assert np.max(np.abs(gap) / known["sd"]) < (0.03 if groups == 6 else 0.003), column
    own, known = both(name, sample(name, groups), method="ml", **flags)
    assert (own.centre, own.strength, own.model["log_marginal"]) == approx(
        (known.centre, known.strength, known.model["log_marginal"]), rel=1e-5
    )


def test_complete_pooling_is_found():
    columns = {"g": list("aabbcc"), "y": [0.1, 0.9, 0.2, 0.8, 0.0, 1.1]}
    own, known = both("hyperbola", columns, method="ml", precision=3)
    assert own.model["status"] == known.model["status"] == "complete_pooling"
    assert own.model["log_marginal"] == approx(known.model["log_marginal"], abs=1e-6)


def test_a_flat_base_under_which_weak_priors_are_improper():
    definition = dict(h=["x", 1], f=["1 / x", "log(x)"], domain=[0, "inf"])
    columns = sample("gamma", 40)
    own = fit(columns, saved(definition), value="y", by="g", precision=3, method="ml")
    known = fit(columns, "gamma", value="y", by="g", precision=3, method="ml")
    assert (own.strength - 1, *own["upper"]) == approx((known.strength, *known["upper"]), rel=1e-5)
    assert "leaves out its constants" in own.notices


def test_without_log_a():
    columns = sample("hyperbola", 3)
    assert "needs --precision: without log_a" in refusal(columns, saved(HYPERBOLA), value="y", by="g")
    flags = dict(value="y", precision=2, prior="centre=0,strength=1")
    assert "no predictive law" in refusal(columns, "own.json", "update", predictive=True, **flags)
    assert "leaves out its constants" in update(columns, "own.json", **flags).notices


def test_a_model_file_remembers_the_formulas():
    columns = sample("hyperbola", 8)
    fitted = fit(columns, saved(HYPERBOLA), value="y", by="g", precision=3, method="ml")
    Path("model.json").rename("prior.json")
    flags = dict(value="y", by="g", precision=3, prior="prior.json")
    assert update(columns, "own.json", **flags)["upper"] == approx(fitted["upper"], rel=1e-12)
    assert "another definition" in refusal(columns, saved(FAMILIES["normal"]), "update", **flags)
    assert "own.json" in refused(
        "fit", "table.csv", "--family", "own.json", "--value", "y", "--by", "g", "--model", "own.json"
    )


def test_several_coordinates_get_a_mode_and_a_strength():
    time = "sqrt(1 + x1^2 + x2^2 + x3^2)"
    definition = dict(h=["x1", "x2", "x3", time], f=["-x1", "-x2", "-x3", time], domain=LINE)
    columns = {"g": list("aab"), "u": [0.3, 2, -4], "v": [-0.2, 1, 0], "w": [0, 0.5, 9]}
    flags = dict(value="u,v,w", by="g", precision=2, prior="centre=0.1:0.4:0,strength=2.5")
    own, known = update(columns, saved(definition), **flags), update(columns, "hyperboloid", **flags)
    for column in ("raw_u", "estimate_u", "estimate_v", "estimate_w", "strength", "shrinkage"):
        assert own[column] == approx(known[column], rel=1e-11)
    assert "only in one dimension" in refusal(columns, "own.json", value="u,v,w", precision=2)
    assert set(table("conformance", "--family", "own.json")["verdict"]) == {"ok"}


@pytest.mark.parametrize("name", FAMILIES)
def test_the_suite_passes(name):
    assert len(table("conformance", "--family", saved(FAMILIES[name]))["verdict"]) > 12


def test_the_suite_catches_a_wrong_normaliser():
    done = run("conformance", "--family", saved(HYPERBOLA | dict(log_a="-log(besselk(0, tau)) - tau")))
    (wrong,) = [line for line in done.stdout.decode().splitlines() if line.endswith("WRONG")]
    assert done.returncode == 1 and "mass 1" in wrong


def test_the_example_file_conforms():
    assert set(table("conformance", "--family", ROOT / "examples/power-five-halves.json")["verdict"]) == {"ok"}


@pytest.mark.parametrize(
    "changes, words",
    [
        (dict(h=["x", "2 * x"]), "condition C.1: the components of h are tied, for (1, -0.5) . h is 0 at x = 0"),
        (dict(f=["x", "3 - x"]), "condition C.2"),
        (dict(f=["sinh(x)", "cosh(x)"]), "condition C.3: d(x, mu) must be above 0 unless mu = x, and it is -"),
        (dict(h=["x", 1], f=["-x", "x^2 / 2 + 0.001 * x"]), "at x = 0 its slope there is 0.001"),
        (dict(h=["x^3", 1], f=["-x^3", "x^6 / 2"]), "C.4' too: the Jacobian of f does not have full rank at x = 0"),
        (dict(h=["(x - 0.3)^3", 1], f=["-(x - 0.3)^3", "(x - 0.3)^6 / 2"]), "full rank at x = 0.3"),
        (dict(h=["x", 1], f=["-log(x)", "x"]), "f is not finite at x = 0"),
        (dict(h=["sinh(y)", "cosh(x)"]), "It may use x"),
        (dict(h=["x**2", 1]), "Write a power with ^"),
        (dict(h=["x = 3", 1]), "right-hand side"),
        (dict(h=["0,5 * x", 1]), "Write decimals with a point"),
        (dict(h=["x" + "+x" * 1000, 1]), "the limit is 2000"),
        (dict(h=["(" * 33 + "x" + ")" * 33, 1]), "nested more than 32 deep"),
        (dict(h=["x"] * 66, f=["x"] * 66), "from 1 to 64"),
        (dict(h=["x"]), "two lists of formulas"),
        (dict(domain=[3, 1]), "holds no point"),
        (dict(domian=LINE), "Did you mean 'domain'?"),
    ],
)
def test_a_bad_family_is_refused(changes, words):
    assert words in refusal({"y": [1]}, saved(HYPERBOLA | changes), value="y", precision=1)


def test_bad_values_are_refused():
    flags = dict(value="y", precision=1, prior="centre=1,strength=1")
    assert "row 2, column 'y', value '-1': this is outside the family's domain" in refusal(
        {"y": [1, -1]}, saved(FAMILIES["gamma"]), "update", **flags
    )
    assert "no finite deviance" in refusal({"y": [1, 0]}, "own.json", "update", **flags)
    assert "lose their digits" in refusal(
        {"y": [19.9, 20]}, saved(HYPERBOLA), "update", **flags | dict(prior="centre=20,strength=1")
    )
    assert "cannot open the family file 'none.json'" in refusal({"y": [1]}, "none.json", "update", **flags)

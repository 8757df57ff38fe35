"""`conjugo pearson` and the Pearson laws, against mpmath's values, SciPy and PearsonDS."""

import json
from pathlib import Path

import mpmath as mp
import numpy as np
import polars as pl
import pytest
from command import ROOT, refused, run, table, theory_cases
from pytest import approx
from scipy import stats

CASES = json.loads((ROOT / "tests/data/hard_cases.json").read_text())
MOMENTS = ("mean", "variance", "skewness", "kurtosis")


def law(moments, functions, at=()):
    parameters = ",".join(f"{key}={float(x)!r}" for key, x in zip(MOMENTS, moments, strict=True))
    return table(
        "law",
        "Pearson",
        "--parameters",
        parameters,
        "--functions",
        functions,
        *(["--at=" + ",".join(map(str, at))] if len(at) else []),
    )


def pearson(source, *flags):
    if not isinstance(source, Path):
        pl.DataFrame(source if isinstance(source, dict) else {"x": source}).write_csv("x.csv")
    done = run(
        "pearson",
        source if isinstance(source, Path) else "x.csv",
        *flags,
        "--model",
        "model.json",
        *([] if "--value" in flags else ["--value", "x"]),
    )
    assert done.returncode == 0, done.stderr
    return json.loads(Path("model.json").read_text()), done.stderr.decode()


@pytest.mark.parametrize("name", theory_cases("pearson_type_"))
def test_each_type_has_its_moments(name):
    case = theory_cases(name)[name]
    moments = [case["inputs"][key] for key in MOMENTS]
    assert table("pearson", "--moments", ",".join(map(str, moments)))["type"] == [case["expected"]["type"]]
    assert np.ravel(list(law(moments, "mean,var,skewness,kurtosis").values())) == approx(moments, rel=1e-9)


@pytest.mark.parametrize("kurtosis, kind", [(1.8, "II"), (3, "normal"), (4, "VII")])
def test_symmetric_types(kurtosis, kind):
    peer = {"II": stats.uniform(-(3**0.5), 12**0.5), "normal": stats.norm(), "VII": stats.t(10, scale=0.8**0.5)}[kind]
    found = table("pearson", "--moments", f"0,1,0,{kurtosis}", "--quantiles", "0.01")
    assert (found["type"][0], found["q_0.01"][0]) == (kind, approx(peer.ppf(0.01), rel=1e-12))


def test_hard_cases():
    case = CASES["pearson3_negative_skew"]
    skewness = case["input"]["skewness"]
    assert law([0, 1, skewness, 3 + 1.5 * skewness**2], "ppf", case["input"]["p"])["ppf"] == approx(
        case["expected"]["x"], **case["tolerance"]
    )
    case = CASES["pearson_type_boundary"]
    found = [
        law([0, 1, case["input"]["skewness"], kurtosis], "ppf", [0.99])["ppf"][0]
        for kurtosis in case["input"]["kurtosis"]
    ]
    assert found == approx(case["expected"]["x"], **case["tolerance"])


BORDERS = {"III": (0.7, 3.735), "V": (-1.9595917942265424, 11.7), "normal": (0, 3), "II": (0, 2.5), "VII": (0, 5)}


@pytest.mark.parametrize("gap", [1e-5, 1e-8, 1e-11, 1e-14])
@pytest.mark.parametrize("border", BORDERS)
def test_quantiles_are_continuous_across_a_border(border, gap):
    skewness, kurtosis = BORDERS[border]
    p = [1e-9, 0.02, 0.6, 1 - 1e-6]
    on = law([0, 1, skewness, kurtosis], "ppf", p)["ppf"]
    for step in ((0, 1), (0, -1), (1, 0), (-1, 1)):
        beside = law([0, 1, skewness + step[0] * gap, kurtosis + step[1] * gap], "ppf", p)["ppf"]
        assert beside == approx(on, abs=300 * gap + 5e-8)


@pytest.mark.parametrize("x", [-1e6, -40, 0.3, 25, 1e12])
def test_type_iv_far_into_its_tails(x):
    found = table(
        "law", "PearsonIV", "--parameters", "m=3.2,nu=-5,location=0,scale=1", f"--at={x}", "--functions", "cdf,sf"
    )
    with mp.workdps(40):

        def mass(start, end):
            return mp.quad(
                lambda t: mp.cos(t) ** (2 * mp.mpf(3.2) - 2) * mp.exp(5 * t) * 1e60, mp.linspace(start, end, 9)
            )

        lower, upper = mass(-mp.pi / 2, mp.atan(x)), mass(mp.atan(x), mp.pi / 2)
        assert (found["cdf"][0], found["sf"][0]) == approx(
            (float(lower / (lower + upper)), float(upper / (lower + upper))), rel=1e-10, abs=0
        )


SOURCES = {
    "I": stats.beta(3, 7, 5, 20),
    "II": stats.beta(4, 4, -1, 2),
    "III": stats.pearson3(-0.9, 100, 15),
    "V": stats.invgamma(7, 2, 30),
    "VI": stats.betaprime(5, 6, 1e6, 3),
    "VII": stats.t(0.8, 3, 1e-4),
    "normal": stats.norm(-2, 3),
}


@pytest.mark.parametrize("kind", SOURCES)
def test_maximum_likelihood_beats_the_truth_and_scipy(kind):
    source = SOURCES[kind]
    x = source.rvs(1000, random_state=2)
    typed, _ = pearson(x, "--method", "ml", "--type", kind)
    chosen, _ = pearson(x, "--method", "ml", "--quantiles", "0.9,0.1")
    peer = (
        source.logpdf(x).sum()
        if kind == "II"
        else source.dist.logpdf(
            x, *source.dist.fit(x, *source.args[:-2], loc=source.args[-2], scale=source.args[-1])
        ).sum()
    )
    assert typed["type"] == kind and typed["log_likelihood"] >= peer - 1e-6
    assert chosen["log_likelihood"] >= typed["log_likelihood"] - 1e-6
    assert source.cdf(chosen["quantiles"]) == approx([0.9, 0.1], abs=0.025)


@pytest.mark.parametrize(
    "source", [stats.gamma(0.5), stats.beta(0.6, 0.7), stats.beta(4, 0.5), stats.expon(10), stats.uniform()]
)
def test_a_pole_is_held_outside_the_values(source):
    x = source.rvs(600, random_state=5)
    model, notices = pearson(x, "--method", "ml", "--quantiles", "0.1,0.5,0.9")
    assert source.cdf(model["quantiles"]) == approx([0.1, 0.5, 0.9], abs=0.045)
    assert abs(model["log_likelihood"] - source.logpdf(x).sum()) < 9
    assert model["end_is_held"] == ("held outside" in notices)


def test_a_moment_fit_can_leave_values_out():
    model, notices = pearson([0.0, *np.linspace(1, 1.1, 30), 3, 3.5, 6])
    assert (model["log_likelihood"], model["rows_outside"] > 0) == ("-inf", True)
    assert "leaves out" in notices


def test_groups_are_fitted_apart():
    x = stats.gamma(4).rvs(400, random_state=1)
    model, notices = pearson(
        {"g": ["a", "b"] * 200 + ["c", "c"], "x": [*x, 1.0, None]}, "--by", "g", "--quantiles", "0.5"
    )
    assert model["groups"][1]["quantiles"] == pearson(x[1::2], "--quantiles", "0.5")[0]["quantiles"]
    assert [group["group"] for group in model["groups"]] == [{"g": label} for label in "abc"]
    assert model["groups"][2]["type"] is None and "Left 1 group without a fit" in notices and "Skipped 1 row" in notices


@pytest.mark.parametrize(
    "flags, words",
    [
        ("--moments 0,1,2,4", "no density has these moments"),
        ("--moments 0,-1,0,3", "variance is -1"),
        ("--moments 0,1,0", "takes the mean, variance"),
        ("--moments 0,1,0,3 --quantiles 95", "from 0 to 1"),
        ("x.csv --value x", "fewer than 3 distinct"),
        ("x.csv --value y --method ml", "fewer than 5 distinct"),
        ("x.csv --value y --type III", "add --method ml"),
    ],
)
def test_refusals(flags, words):
    Path("x.csv").write_text("x,y\n0,1\n1,2\n1,4\n0,8\n")
    assert words in refused("pearson", *flags.split())


def test_the_stock_index(shared):
    peer = json.loads((shared / "reference/expected.json").read_text())["sp500"]["PearsonDS"]
    levels = ",".join(map(str, peer["quantiles_of_moment_fit"]["p"]))
    model, _ = pearson(shared / "reference/sp500.csv", "--value", "ret_pct", "--quantiles", levels)
    assert (model["type"], model["moments"]) == ("IV", approx(peer["moments"], rel=1e-12))
    assert model["parameters"] | {"type": 4} == approx(peer["by_moments"], rel=1e-11)
    assert model["quantiles"] == approx(peer["quantiles_of_moment_fit"]["x"], rel=1e-7)
    model, _ = pearson(shared / "reference/sp500.csv", "--value", "ret_pct", "--method", "ml")
    assert model["type"] == "IV" and model["log_likelihood"] >= peer["by_ml"]["logLik"] - 1e-9

"""Prediction from a saved model, and borrowing from earlier trials."""

import numpy as np
import pytest
from command import fit, fit_arguments, refusal, refused, saved, table, update
from pytest import approx
from scipy import stats

RANDOM = np.random.default_rng(1)


def predict(rows, prior, **flags):
    arguments = fit_arguments(rows, "", flags, "predict")
    return table(*arguments[:2], *arguments[4:], "--prior", prior)


GROUP = np.repeat(np.arange(120), 4)
SHIFT = RANDOM.normal(size=120)
SIZES = RANDOM.lognormal(1, 1, 120)
ROWS = {
    "g": GROUP,
    "x": (3 + SHIFT + RANDOM.normal(size=120))[GROUP],
    "f": np.array(list("abc"))[GROUP % 3],
    "real": RANDOM.normal(SHIFT[GROUP] + 9 * (GROUP % 2), RANDOM.lognormal(0, 0.6, 120)[GROUP]),
    "other": RANDOM.normal(size=480),
    "e": SIZES[GROUP],
    "count": RANDOM.poisson((SIZES**1.4 * np.exp(SHIFT / 2))[GROUP] * RANDOM.gamma(3, 1 / 3, 480)),
}
CASES = [
    ("poisson", dict(value="count", exposure="e"), dict(covariates="x,f")),
    ("poisson", dict(value="count", exposure="e"), dict(size_trend="on", components=2)),
    ("normal", dict(value="real"), dict(spreads="unequal")),
    ("normal", dict(value="real"), dict(plain=True)),
    ("gamma", dict(value="e", precision=2), dict(covariates="f")),
    ("von-mises", dict(value="real"), dict(units="hours", plain=True)),
    ("hyperboloid", dict(value="real,other"), {}),
    ("multinomial", dict(value="count,g"), {}),
]


@pytest.mark.parametrize(("family", "reading", "fitting"), CASES)
def test_a_saved_model_gives_its_fit_again(family, reading, fitting):
    fitted = fit(ROWS, family, by="g", **reading, **fitting)
    found = predict(ROWS, saved(fitted), by="g", draws=2000, **reading)
    for name in fitted.groups.columns[1:]:
        assert found[name] == approx(fitted[name], rel=1e-6, abs=1e-9), name
    if "lower" in found:
        draws = np.array([found[f"draw_{j + 1}"] for j in range(2000)])
        inside = (
            (draws - fitted["lower"]) % 24 <= (fitted["upper"] - fitted["lower"]) % 24
            if family == "von-mises"
            else (draws > fitted["lower"]) & (draws < fitted["upper"])
        )
        assert inside.mean() == approx(0.95, abs=0.004)
        assert inside.mean(axis=0) == approx(0.95, abs=0.025)


def test_the_next_count_is_a_mixture_of_negative_binomials():
    rows = {"y": [3, 0, 11, 5, 2], "e": [2, 1.5, 3, 4, 0.5], "next": [1, 10, 100, 0.1, 7]}
    fitted = fit(rows, "poisson", value="y", exposure="e")
    found = predict({**rows, "g": range(5)}, saved(fitted), by="g", value="y", exposure="e", next_precision="next")
    weights, centres, strengths = (
        np.array([node[key] for node in fitted.model["nodes"]]) for key in ("weight", "centre", "strength")
    )
    for i, (y, e, size) in enumerate(zip(*rows.values(), strict=True)):
        law = stats.nbinom(strengths * centres + y, (strengths + e) / (strengths + e + size))
        below = law.cdf(np.arange(2000)[:, None]) @ weights / weights.sum()
        assert found["next_mean"][i] == approx(np.average(law.mean(), weights=weights), rel=1e-6)
        assert [found["next_lower"][i], found["next_upper"][i]] == approx(
            np.searchsorted(below, [0.025, 0.975]), abs=0.01 * size
        )


def test_a_new_groups_prior_follows_its_covariates():
    x = RANDOM.normal(size=20_000)
    rows = {"x": x, "y": RANDOM.poisson(10 * np.exp(0.5 * x) * RANDOM.gamma(6, 1 / 6, len(x)))}
    model = saved(fit(rows, "poisson", value="y", covariates="x"))
    found = predict({"x": [-1, 2], "years": [3, 5]}, model, exposure="years")
    means = 10 * np.exp([-0.5, 1])
    assert found["estimate"] == approx(means, rel=0.02)
    assert found["strength"] == approx(6 / means, rel=0.05)
    assert found["upper"] == approx(stats.gamma(6, scale=means / 6).ppf(0.975), rel=0.02)
    assert found["next_mean"] == approx(found["estimate"] * [3, 5])


def test_draws_follow_the_seed():
    rows, flags = {"g": [1, 2], "y": [3, 9]}, dict(by="g", value="y", draws=3, family="poisson")
    first, again, other = (predict(rows, "shape=1,rate=1", seed=seed, **flags)["draw_3"] for seed in (1, 1, 2))
    assert list(first) == list(again) != list(other)


HISTORY = {
    "binomial": ({"y": [9, 14, 6, 11, 20], "n": [50, 60, 40, 45, 70]}, dict(trials="n")),
    "poisson": ({"y": [9, 14, 6, 11, 20], "n": [5.0, 6, 4, 4.5, 7]}, dict(exposure="n")),
    "normal": ({"y": [0.9, 1.4, 0.6, 1.1, 2], "n": [0.3, 0.2, 0.4, 0.3, 0.5]}, dict(se="n")),
}


def laws_of(family, parts):
    weights, centres, strengths = (np.array([part[key] for part in parts]) for key in ("weight", "centre", "strength"))
    law = {
        "binomial": stats.beta(centres * strengths, (1 - centres) * strengths),
        "poisson": stats.gamma(centres * strengths, scale=1 / strengths),
        "normal": stats.norm(centres, strengths**-0.5),
    }[family]
    return weights / weights.sum(), law


def borrowed(family, **flags):
    return fit(HISTORY[family][0], family, verb="borrow", value="y", **HISTORY[family][1], **flags)


@pytest.mark.parametrize("family", HISTORY)
def test_a_borrowed_prior_is_the_law_of_a_new_group(family):
    nodes = fit(HISTORY[family][0], family, value="y", **HISTORY[family][1]).model["nodes"]
    (exact, exact_laws), (weights, laws) = laws_of(family, nodes), laws_of(family, borrowed(family).model["components"])
    assert 2 <= len(weights) <= 4
    for x in np.linspace(*laws.ppf([[0.001], [0.999]])[:, 0], 30):
        assert weights @ laws.cdf(x) == approx(exact @ exact_laws.cdf(x), abs=0.008)
    one = borrowed(family, components=1).model
    assert one["effective_sample_size"] == approx(one["components"][0]["strength"])


def test_the_effective_sample_size_is_the_ratio_of_fisher_informations():
    model = borrowed("binomial", robust=0.2).model
    weights, laws = laws_of("binomial", model["components"])
    u = np.linspace(-25, 25, 50_001)
    p = 1 / (1 + np.exp(-u))
    density = laws.pdf(p[:, None]) @ weights * p * (1 - p)
    information = np.trapezoid(density * np.gradient(np.log(density), u) ** 2, u)
    assert model["effective_sample_size"] == approx(information / np.trapezoid(density * p * (1 - p), u), rel=2e-3)


def test_update_takes_it_and_measures_conflict():
    prior = borrowed("binomial", robust=0.2)
    weights, laws = laws_of("binomial", prior.model["components"])
    found = update(
        {"g": [1, 2], "y": [7, 27], "n": [30, 30]},
        "binomial",
        by="g",
        value="y",
        trials="n",
        prior=saved(prior),
        conflict=True,
    )
    a, b = laws.args
    for line, y in enumerate([7, 27]):
        outcomes = stats.betabinom(30, a, b)
        shares = weights * outcomes.pmf(y)
        assert found["estimate"][line] == approx(np.average((a + y) / (a + b + 30), weights=shares))
        assert found["p_conflict"][line] == approx(
            min(2 * min(weights @ outcomes.cdf(y), weights @ outcomes.sf(y - 1)), 1)
        )


def power(*arguments):
    return table("power", *arguments)


def test_one_arms_power_by_enumeration():
    prior = borrowed("binomial", robust=0.2)
    weights, laws = laws_of("binomial", prior.model["components"])
    y = np.arange(41)[:, None]
    shares = weights * stats.betabinom(40, *laws.args).pmf(y)
    belief = np.average(stats.beta(laws.args[0] + y, laws.args[1] + 40 - y).cdf(0.35), weights=shares, axis=1)
    found = power("--prior", saved(prior), "--size", 40, "--below", 0.35, "--confidence", 0.9)
    assert found["p_success"] == approx(stats.binom(40, found["truth"]).pmf(y).T @ (belief > 0.9))
    assert list(found["kind"]) == ["power" if truth < 0.35 else "type I error" for truth in found["truth"]]
    assert 0.35 in found["truth"] and len(found["truth"]) > 8


def test_two_normal_arms_with_flat_priors_are_the_z_test():
    flat = ["--prior", "strength=0", "--treated-prior", "strength=0", "--family", "normal"]
    found = power(
        *flat, "--sd", 2, "--size", 30, "--treated-size", 60, "--above", 0, "--effects", "0,1", "--truths", "-3,5"
    )
    assert found["p_success"] == approx(
        stats.norm.sf(stats.norm.ppf(0.95) - found["effect"] / np.sqrt(4 / 30 + 4 / 60)), abs=1e-6
    )


def test_two_poisson_arms_by_enumeration():
    priors = ["--family", "poisson", "--prior", "shape=6,rate=3", "--treated-prior", "shape=1,rate=0.5"]
    found = power(*priors, "--size", 4, "--treated-size", 8, "--below", 0, "--effects", "0,-1", "--truths", "1.5,3")
    control, treated = np.arange(70)[:, None], np.arange(90)
    succeeds = stats.beta(1 + treated, 6 + control).cdf(8.5 / (8.5 + 7)) > 0.95
    for truth, effect, chance in zip(found["truth"], found["effect"], found["p_success"], strict=True):
        assert chance == approx(
            np.sum(succeeds * stats.poisson(4 * truth).pmf(control) * stats.poisson(8 * (truth + effect)).pmf(treated))
        )


def test_what_makes_no_sense_is_refused():
    assert "normal, binomial and Poisson" in refusal({"y": [1, 2]}, "gamma", "borrow", value="y", precision=1)
    assert "weight under 1" in refusal({"y": [1, 2]}, "poisson", "borrow", value="y", robust=20)
    assert "needs --family" in refused("predict", "--prior", "a=1,b=1")
    assert "whole" in refused("predict", "--prior", "a=1,b=1", "--family", "binomial", "--next-precision", 2.5)
    assert "--sd" in refused("power", "--prior", "mean=0,sd=1", "--family", "normal", "--size", 9, "--above", 0)
    assert "threshold" in refused("power", "--prior", "a=1,b=1", "--family", "binomial", "--size", 9)
    assert "give 0.3" in refused("power", "--prior", "a=1,b=1", "--family", "binomial", "--size", 9, "--above", 30)

"""Laws at the arguments where other libraries fail."""

import json

import numpy as np
import pytest
from command import ROOT
from pytest import approx

from laws import draws, fitted, law

CASES = json.loads((ROOT / "tests/data/hard_cases.json").read_text())


def axis(dimension):
    return np.eye(dimension)[0]


def resultant_length(i):
    return [
        law("VonMisesFisher", dict(mu=axis(i["dim"]), kappa=kappa), "mean")["mean_1"][0]
        for kappa in np.ravel(i["kappa"])
    ]


def at_the_mean(i, function="logpdf"):
    return law("VonMisesFisher", dict(mu=axis(i["dim"]), kappa=i["kappa"]), function, [axis(i["dim"])])[function]


def von_mises(i, function, at):
    return law("VonMises", dict(mu=i["mu"], kappa=i["kappa"]), function, [at])[function]


def of(name, function, point, **names):
    """A hard case's function, by the names that the case gives the point and the parameters."""
    return lambda i: law(
        name, {key: i.get(value, value) for key, value in names.items()}, function, np.ravel(i[point])
    )[function]


HARD = {
    ("vm_logpdf_far_tail", "logpdf"): lambda i: von_mises(i, "logpdf", i["x"]),
    ("vm_kappa_zero", "logpdf"): lambda i: von_mises(i, "logpdf", i["x"]),
    ("vm_tail_probability", "prob"): lambda i: von_mises(i, "probability", [i["lo"], i["hi"]]),
    ("arc_across_the_cut", "prob"): lambda i: von_mises(i, "probability", [i["lo"], i["hi"]]),
    ("vm_draw_tiny_kappa", "mean_cos"): lambda i: np.cos(draws("VonMises", dict(mu=0, kappa=i["kappa"]))).mean(),
    ("vm_fit_tight_cluster", "kappa"): lambda i: fitted("VonMises", i["radians"])["kappa"],
    ("vm_fit_identical", "kappa"): lambda i: fitted("VonMises", i["radians"])["kappa"],
    ("vm_fit_identical", "mu"): lambda i: fitted("VonMises", i["radians"])["mu"],
    ("degrees_without_a_unit", "kappa"): lambda i: fitted("VonMises", np.radians(i["values"]))["kappa"],
    ("antipodal_mean", "kappa_ml"): lambda i: fitted("VonMises", np.radians(i["degrees"]))["kappa"],
    ("vmf_dim768_logpdf", "logpdf"): at_the_mean,
    ("vmf_dim768_logpdf", "mean_resultant_length"): resultant_length,
    ("vmf_dim3_kappa_5e10", "logpdf"): at_the_mean,
    ("vmf_smooth_in_kappa", "mean_resultant_length"): resultant_length,
    ("vmf_base_measure", "pdf_surface"): lambda i: at_the_mean(i, "pdf"),
    ("vmf_dim1024_fit", "kappa"): lambda i: fitted("VonMisesFisher", np.pad(i["rows"], ((0, 0), (0, 1022))))["kappa"],
    ("vmf_draw_along_axis", "mean_first"): lambda i: draws("VonMisesFisher", dict(mu=i["mu"], kappa=i["kappa"]))[
        :, 0
    ].mean(),
    ("vectors_not_unit", "kappa"): lambda i: fitted("VonMisesFisher", i["rows"])["kappa"],
    ("hyperbola_huge_kappa", "logpdf"): of("Hyperbola", "logpdf", "u", mu="chi", kappa="kappa"),
    ("hyperbola_far_from_origin", "kappa"): lambda i: fitted("Hyperbola", i["u"])["kappa"],
    ("hyperbola_far_from_origin", "chi"): lambda i: fitted("Hyperbola", i["u"])["mu"],
    ("negbin_huge_shape", "logpmf"): of("NegativeBinomial", "logpmf", "count", mean="mean", shape="shape"),
    ("betabinom_huge_size", "logpmf"): of("BetaBinomial", "logpmf", "successes", trials="trials", a="a", b="b"),
    ("poisson_count_1e12", "logpmf"): of("Poisson", "logpmf", "count", mean="mean"),
    ("poisson_log_upper_tail", "log_sf"): of("Poisson", "logsf", "count", mean="mean"),
    ("poisson_log_upper_tail", "cdf"): of("Poisson", "cdf", "count", mean="mean"),
    ("poisson_no_overdispersion", "shape"): lambda i: fitted("NegativeBinomial", i["counts"])["shape"],
    ("beta_cdf_huge", "cdf"): of("Beta", "cdf", "x", a="a", b="b"),
    ("gamma_tail_huge_shape", "cdf"): of("Gamma", "cdf", "x", shape="shape", rate=1),
    ("beta_upper_quantile", "x"): of("Beta", "isf", "upper_tail", a="a", b="b"),
    ("gamma_quantile_tiny_shape", "x"): of("Gamma", "ppf", "p", shape="shape", rate=1),
    ("gamma_fit_nearly_constant", "shape"): lambda i: fitted("Gamma", i["x"])["shape"],
    ("nig_predictive_variance", "variance"): lambda i: law(
        "StudentT", dict(df=7, mean=3, scale=(25 / 7) ** 0.5), "var"
    )["var"],
}


@pytest.mark.parametrize("name, key", HARD)
def test_hard_cases(name, key):
    case = CASES[name]
    assert np.ravel(HARD[name, key](case["input"])) == approx(
        np.ravel(case["expected"][key]).astype(float), **case["tolerance"]
    )

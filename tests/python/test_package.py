"""What makes it a Python package: help, types, pickles, threads, interrupts and the command."""

import doctest
import html
import inspect
import json
import pickle
import re
import subprocess
import sys
import threading
import typing
from pathlib import Path

import conjugo
import numpy as np
import pandas as pd
import polars as pl
import pytest
from command import ROOT, run
from conjugo import _core, _options

SITES = {"y": [3, 0, 11, 5, 2], "e": [2.0, 1.5, 3.0, 4.0, 0.5]}
RATES = dict(family="poisson", value="y", exposure="e")
VERBS = [name for name in _core.call("verb_names", {}) if name not in ("families", "laws")]


@pytest.mark.parametrize("module", ["", "._verbs", "._summary", "._conjugate", ".laws", ".kagan", ".sklearn"])
def test_the_docstrings_examples(module):
    __import__("conjugo" + module)
    module = sys.modules["conjugo" + module]
    results = doctest.testmod(module, optionflags=doctest.NORMALIZE_WHITESPACE)
    assert results.attempted > 0 and results.failed == 0


@pytest.mark.parametrize("verb", VERBS)
def test_each_verb_is_there_with_each_flag_typed_and_documented(verb):
    function = getattr(conjugo, verb.replace("-", "_"))
    typed = getattr(_options, verb.title().replace("-", "") + "Options")
    flags = set(re.findall(r"^ +--([a-z-]+)", run(verb, "--help").stdout.decode(), re.MULTILINE))
    keywords = {flag.replace("-", "_") for flag in flags} - set(FILE_FLAGS) | ({"law"} if verb == "law" else set())
    assert set(typing.get_type_hints(typed)) == keywords
    assert typed.__name__ in inspect.signature(function).parameters["options"].annotation
    assert all(f"\n{keyword}\n" in function.__doc__ for keyword in keywords)


FILE_FLAGS = ["format", "encoding", "decimal", "sheet", "output", "help"]


def test_the_families_are_the_commands():
    assert list(conjugo.families()) == [line.split(",")[0] for line in run("families").stdout.decode().splitlines()[1:]]


def test_results_pickle_and_print():
    fit = conjugo.fit(pd.DataFrame(SITES), **RATES)
    for model_was_read in (False, True):
        again = pickle.loads(pickle.dumps(fit))
        assert again.groups.equals(fit.groups) and again.model == fit.model, model_was_read
    assert repr(fit).startswith("Fitted the poisson family to 5 groups") and "shrinkage" in repr(fit)
    assert "family='poisson'" in repr(fit.model) and len(repr(fit.model)) < 2000
    for thing in (conjugo.laws.Gamma([1, 2], 3), conjugo.Conjugate("poisson", base="canonical")):
        assert repr(pickle.loads(pickle.dumps(thing))) == repr(thing)


def test_a_model_serves_as_a_prior_in_each_form():
    fit = conjugo.fit(SITES | {"y": [2, 2, 2, 2, 2], "e": [1] * 5}, method="ml", model=Path("a.json"), **RATES)
    assert fit.model.components[0]["strength"] == np.inf
    fit.model.save("b.json")
    assert conjugo.Model.load("a.json") == conjugo.Model.load("b.json") == fit.model
    for prior in (fit, fit.model, "a.json", Path("b.json")):
        assert conjugo.update(SITES, prior=prior, **RATES).groups["estimate"] == pytest.approx(2)
    with pytest.raises(ValueError, match="is an input"):
        conjugo.update(SITES, prior="a.json", model="a.json", **RATES)


SLOW = """
import conjugo, numpy as np
family = conjugo.OwnFamily(h=["sinh(x)", "cosh(x)"], f=["-sinh(x)", "cosh(x)"], domain=(-np.inf, np.inf))
rows = {"y": np.random.default_rng(1).normal(size=10**6)}
"""
ENDLESS = {
    "a fit": "conjugo.fit(rows, family=family, value='y', precision=4)",
    "a law": "conjugo.laws.HyperbolicSecantPredictive(rows['y'], 3, 2).ppf(0.1)",
    "information": "conjugo.kagan.information_of_sum(conjugo.kagan.SamplingModel('-abs(x - m)^1.5', ['m']), 0, 999)",
}


@pytest.mark.parametrize("work", ENDLESS)
def test_ctrl_c_stops_the_work_and_other_threads_run_meanwhile(work):
    """The signal comes from a Python thread, which could not run if the call held the GIL."""
    program = f"""{SLOW}
import os, signal, threading
threading.Timer(0.3, os.kill, (os.getpid(), signal.SIGINT)).start()
try:
    while True: {ENDLESS[work]}
except KeyboardInterrupt:
    print(conjugo.laws.Normal(0, 1).cdf(0))
"""
    assert subprocess.run([sys.executable, "-c", program], capture_output=True, timeout=30).stdout == b"0.5\n"


def test_ctrl_c_while_a_batch_is_made_is_no_value_error():
    """The signal comes while the columns are searched for NaN, behind Arrow's C interface."""
    program = """
import conjugo, numpy, signal
rows = dict.fromkeys("yew", numpy.zeros(100_000_000))
conjugo.summarize({"y": [1]}, family="poisson", value="y")
signal.signal(signal.SIGALRM, signal.default_int_handler)
signal.setitimer(signal.ITIMER_REAL, 0.02)
conjugo.summarize(rows, family="poisson", value="y", exposure="e", weight="w", threads=1)
"""
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, timeout=30)
    assert done.stderr.splitlines()[-1] == b"KeyboardInterrupt"


def test_threads_may_fit_at_once():
    rows = {"y": np.random.default_rng(1).poisson(3, 20_000), "g": [str(i % 9000) for i in range(20_000)]}
    found = []
    threads = [
        threading.Thread(target=lambda: found.append(conjugo.fit(rows, family="poisson", by="g", value="y")))
        for _ in range(4)
    ]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert len({fit.groups["upper"].tobytes() for fit in found}) == 1 and len(found) == 4


def test_importing_loads_no_other_package():
    program = "import sys, conjugo; print({'numpy', 'narwhals', 'duckdb', 'sklearn'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", program]) == b"set()\n"


def test_the_packages_command_is_the_command():
    arguments = ["fit", ROOT / "examples/wind.csv", "--family", "normal", "--value", "nothing"]
    good = [
        "fit",
        ROOT / "examples/cancellations.csv",
        "--family",
        "binomial",
        "--value",
        "cancelled",
        "--trials",
        "flights",
    ]
    for case in (arguments, good, ["--version"]):
        ours = subprocess.run([sys.executable, "-m", "conjugo", *case], capture_output=True)
        native = run(*case)
        assert (ours.returncode, ours.stdout, ours.stderr) == (native.returncode, native.stdout, native.stderr)
    subprocess.run([sys.executable, "-m", "conjugo", *good, "-o", "a.parquet"], check=True)
    assert len(pl.read_parquet("a.parquet")) == 16


def test_the_versions_agree():
    assert f'\nversion = "{conjugo.__version__}"' in (ROOT / "pyproject.toml").read_text()
    assert f"\nVersion: {conjugo.__version__}\n" in (ROOT / "r/DESCRIPTION").read_text()


def test_plot_shows_the_reports_charts():
    rows = {"y": np.array(SITES["y"]), "e": SITES["e"]}
    fit = conjugo.fit(rows, columns="estimate", report="report.html", **RATES)
    plot = fit.plot()
    page = json.loads(re.search('application/json">(.*?)</script>', Path("report.html").read_text())[1])
    assert plot.specifications == {chart["name"]: chart["specification"] for chart in page["charts"]}
    assert html.unescape(re.search('srcdoc="(.*?)"', plot._repr_html_(), re.DOTALL)[1]) == plot.html
    assert repr(fit.plot("funnel")) == "Plot(funnel)"
    with pytest.raises(ValueError, match="pickling"):
        pickle.loads(pickle.dumps(fit)).plot()
    rows["y"] += 1
    with pytest.raises(ValueError, match="has changed"):
        fit.plot()

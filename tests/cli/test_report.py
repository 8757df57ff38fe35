"""The report, in a real browser."""

import json
import re
import shutil
from pathlib import Path

import numpy as np
import pytest
from browser import Browser
from command import ROOT, fit, refusal, update
from pytest import approx
from scipy import stats

HOSTILE = '</script><img src=x onerror="window.hit=1"><!-- \'\\ /* vega */'
NAME = "</title><img src=x onerror=window.hit=1>"
RANDOM = np.random.default_rng(1)
GROUP = np.repeat(np.arange(12), 6)
LABELS = [HOSTILE if code == 3 else f"site {code}" for code in GROUP]
ROWS = {
    NAME: LABELS,
    "count": RANDOM.poisson(3 + GROUP),
    "other": RANDOM.poisson(5, 72),
    "bearing": RANDOM.normal(340 + 5 * GROUP, 20) % 360,
    "dip": RANDOM.normal(np.where(GROUP % 4, 50, -50), 8),
}
LINE = ["intervals", "shrinkage", "funnel", "prior", "calibration"]
MODELS = {
    "poisson": (dict(value="count"), LINE),
    "von-mises": (dict(value="bearing", units="degrees"), ["rose", *LINE]),
    "axial": (dict(value="bearing", units="degrees"), ["rose", *LINE]),
    "von-mises-fisher": (dict(value="bearing,dip", units="degrees"), ["net", "funnel", "calibration"]),
    "multinomial": (
        dict(value="count,other"),
        [*(f"{name}_count" for name in LINE[:3]), "intervals_other", "calibration"],
    ),
}


@pytest.fixture(scope="module")
def browser():
    if shutil.which("chromium") is None:
        pytest.skip("Chromium is not installed")
    running = Browser()
    yield running
    running.close()


def content():
    return json.loads(re.search('type="application/json">(.*?)</script>', Path("report.html").read_text())[1])


def data_of(name, layer=None):
    specification = next(chart for chart in content()["charts"] if chart["name"] == name)["specification"]
    return (specification if layer is None else specification["layer"][layer])["data"]["values"]


def assert_opens_cleanly(browser, charts, width):
    browser.open(Path("report.html"), width)
    assert browser.seen("Runtime.consoleAPICalled", "Runtime.exceptionThrown", "Log.entryAdded") == []
    requests = [one["request"]["url"] for one in browser.seen("Network.requestWillBeSent")]
    assert [url for url in requests if not url.startswith("data:")] == [Path("report.html").resolve().as_uri()]
    marks = browser.evaluate(
        "[...document.querySelectorAll('.chart')].map((one) => [one.id, one.querySelectorAll('.role-mark > *').length])"
    )
    assert [name for name, count in marks if count > 1] == [f"chart-{name}" for name in charts]
    assert browser.evaluate("document.documentElement.scrollWidth") <= width


def column(browser, place):
    return browser.evaluate(f"[...document.querySelectorAll('tbody tr')].map((row) => row.cells[{place}].textContent)")


@pytest.mark.parametrize("family", MODELS)
def test_a_report_draws_searches_and_sorts(browser, family):
    flags, charts = MODELS[family]
    result = fit(ROWS, family, by=NAME, report="report.html", **flags)
    for width in (390, 1280):
        assert_opens_cleanly(browser, charts, width)
    assert column(browser, 0) == list(result[NAME])

    estimate = next(name for name in result.groups.columns if name.startswith("estimate"))
    for order in (-1, 1):
        browser.evaluate(f"document.querySelectorAll('th button')[{result.groups.columns.index(estimate)}].click()")
        assert column(browser, 0) == list(result[NAME][np.argsort(order * result[estimate], kind="stable")])
    browser.evaluate("document.querySelector('input').focus()")
    browser.send("Input.insertText", text="<IMG")
    assert column(browser, 0) == [HOSTILE]

    browser.evaluate("""[...document.querySelectorAll('.role-mark > *')]
        .find((mark) => mark.__data__.datum?.group?.includes('img'))
        .dispatchEvent(new MouseEvent('pointermove', {bubbles: true}))""")
    assert HOSTILE in browser.evaluate("document.getElementById('vg-tooltip-element').textContent")
    assert browser.evaluate("[document.images.length, window.hit]") == [0, None]


def test_a_million_groups_make_a_small_page(browser):
    exposure = RANDOM.lognormal(1, 1, 10**6).round(2) + 0.01
    rows = {"y": RANDOM.poisson(exposure * RANDOM.gamma(3, 1 / 3, 10**6)), "e": exposure}
    estimates = fit(rows, "poisson", value="y", exposure="e", report="report.html", columns="estimate")["estimate"]
    assert Path("report.html").stat().st_size < 5e6
    assert_opens_cleanly(browser, LINE, 1280)
    shown = next(one for one in content()["table"]["columns"] if one["name"] == "estimate")["cells"]
    assert (min(shown), max(shown)) == (estimates.min(), estimates.max())
    assert sum(cell["groups"] for cell in data_of("funnel", 0)) == 10**6
    curve = data_of("prior", 1)
    assert [one["density"] for one in curve] == approx(
        stats.gamma(3, scale=1 / 3).pdf([one["x"] for one in curve]), abs=0.02
    )
    assert all(abs(one["held"] - one["promised"]) < 0.04 for one in data_of("calibration"))


def test_the_words_say_what_was_skipped_and_chosen():
    fit(
        ROOT / "tests/data/files/total-row.csv",
        "poisson",
        value="cases",
        exposure="years",
        method="ml",
        report="report.html",
    )
    words = {section["title"]: " ".join(section["text"]) for section in content()["sections"]}
    assert (
        "row of totals" in words["What was skipped, and other notes"] and "too narrow" in words["How far to trust it"]
    )
    fit(
        {"y": np.r_[RANDOM.normal(0, 1, 200), RANDOM.normal(30, 1, 200)]},
        "normal",
        value="y",
        precision=4,
        report="report.html",
    )
    assert "mixture of" in content()["sections"][2]["text"][0]


@pytest.mark.parametrize(
    ("rows", "family", "flags"),
    [
        ({"y": [0, 0, 0]}, "poisson", {}),
        ({"y": [2, 2, 2]}, "poisson", {"method": "ml"}),
        ({"y": [5]}, "normal", {"precision": 1}),
        ({"y": [0, 180, 90, 270], "g": [1, 1, 2, 2]}, "von-mises", {"units": "degrees", "precision": 2, "by": "g"}),
        ({"y": [1, 0, 4], "e": [1, 0, 2]}, "poisson", {"exposure": "e"}),
    ],
)
def test_a_degenerate_fit_still_has_a_report(browser, rows, family, flags):
    fit(rows, family, value="y", report="report.html", **flags)
    browser.open(Path("report.html"))
    assert browser.seen("Runtime.consoleAPICalled", "Runtime.exceptionThrown") == []
    assert browser.evaluate("Number(document.body.dataset.drawn)") == len(content()["charts"])


def test_update_reports_its_prior_and_no_report_replaces_an_input():
    update(
        {"y": [1, 7, 4], "g": list("abc")}, "poisson", value="y", by="g", prior="shape=3,rate=2", report="report.html"
    )
    curve = data_of("prior", 1)
    assert [one["density"] for one in curve] == approx(stats.gamma(3, scale=0.5).pdf([one["x"] for one in curve]))
    assert "cannot write" in refusal("table.csv", "poisson", value="y", report="table.csv")

"""The command line, Python and R give the same numbers, and read each other's model files."""

import json
import re
import subprocess
import sys
from pathlib import Path

import conjugo
import numpy as np
import polars as pl
import pytest
from command import ROOT, fit, update
from numpy.testing import assert_allclose, assert_array_equal
from summary_support import FAMILIES

pytestmark = pytest.mark.filterwarnings("ignore::conjugo.Notice")

RANDOM = np.random.default_rng(1)
GROUP = np.repeat(np.arange(12), 4)
SHIFT = RANDOM.normal(size=12)[GROUP]
REAL = SHIFT + RANDOM.normal(size=48)
ROWS = pl.DataFrame(
    {
        "g": [f"group {code}" for code in GROUP],
        "covariate": (SHIFT + RANDOM.normal(size=12)[GROUP]).round(3),
        "real": REAL.round(3),
        "other": RANDOM.normal(size=48).round(3),
        "positive": np.exp(REAL / 2).round(3),
        "count": RANDOM.poisson(3 * np.exp(SHIFT / 2)),
        "total": RANDOM.integers(20, 30, 48),
        "degrees": (40 * REAL % 360).round(1),
        "latitude": RANDOM.uniform(10, 40, 48).round(1),
    }
)
OPTIONS = FAMILIES | {"normal": dict(value="real", covariates="covariate")}

# Numbers cross as raw doubles, since R reads and writes decimals inexactly.
IN_R = """
rows <- read.csv("rows.csv")
for (name in names(rows)[-1]) rows[[name]] <- readBin(name, 0, nrow(rows))
options <- list(%s)
keep <- function(fit, path) writeBin(as.double(unlist(fit$groups[-1])), path)
found <- do.call(conjugo::fit, c(list(rows), options))
keep(found, "fit.bin")
conjugo::write_model(found, "r.json")
keep(do.call(conjugo::update, c(list(rows, prior = conjugo::read_model("python.json")), options)), "update.bin")
"""


def numbers(groups):
    return groups.drop("g").cast(pl.Float64).to_numpy().ravel("F")


@pytest.mark.parametrize("family", conjugo.families())
def test_each_family_gives_the_same_bits(family):
    options = OPTIONS[family] | {"by": "g"}
    ROWS.write_csv("rows.csv")
    for column in ROWS.drop("g"):
        column.to_numpy().astype(float).tofile(column.name)
    command = fit("rows.csv", family, **options)
    python = conjugo.fit(ROWS, family=family, **options)
    python.model.save("python.json")
    named = ", ".join(f"{key} = {value!r}" for key, value in (options | {"family": family}).items())
    subprocess.run(["Rscript", "-e", IN_R % named], check=True)

    assert python.groups.columns == command.groups.columns
    assert_array_equal(numbers(python.groups), numbers(command.groups))
    assert_array_equal(np.fromfile("fit.bin"), numbers(command.groups))
    assert json.loads(Path("python.json").read_text()) == json.loads(Path("r.json").read_text()) == command.model

    from_command = conjugo.update(ROWS, family=family, prior="model.json", **options)
    from_r = update("rows.csv", family, prior="r.json", **options)
    assert_array_equal(numbers(from_command.groups), numbers(from_r.groups))
    assert_array_equal(np.fromfile("update.bin"), numbers(from_r.groups))


def test_ctrl_c_stops_r():
    program = """
    invisible(loadNamespace("conjugo"))
    system(sprintf("(sleep 0.5; kill -INT %d) &", Sys.getpid()))
    cat(tryCatch(repeat conjugo::qhyperbolicsecantpredictive(0.1, rnorm(1e6), 3, 2), interrupt = \\(e) "stopped"))
    """
    Path("slow.R").write_text(program)
    assert subprocess.run(["Rscript", "slow.R"], capture_output=True, timeout=30).stdout == b"stopped"


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL)


PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
EXAMPLES = [(page, language) for page in PAGES for language in ("python", "r") if blocks(page, language)]


@pytest.mark.parametrize(("page", "language"), EXAMPLES, ids=lambda part: getattr(part, "name", part))
def test_the_docs_examples_print_what_they_show(page, language):
    """A page's blocks run in order, and its lines that start with #> are all that they print."""
    code = "".join(blocks(page, language))
    Path("examples").symlink_to(ROOT / "examples")
    Path("page").write_text(code)
    printed = subprocess.run(["Rscript" if language == "r" else sys.executable, "page"], capture_output=True, text=True)
    assert printed.returncode == 0, printed.stderr
    assert printed.stdout.split() == " ".join(re.findall(r"^#>(.*)", code, re.MULTILINE)).split()


def test_the_example_project_gives_pythons_numbers():
    sites = {"cases": [3, 0, 11, 5, 2], "years": [2.0, 1.5, 3.0, 4.0, 0.5]}
    expected = conjugo.fit(sites, family="poisson", value="cases", exposure="years").groups["estimate"]
    assert_allclose(np.array(subprocess.check_output(["rates"]).split(), float), expected, atol=1e-6)

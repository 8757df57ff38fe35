"""The command line, Python and R give the same numbers, and read each other's model files."""

import json
import os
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


def test_booleans_are_one_factor_everywhere():
    rows = pl.DataFrame({"y": [3, 9, 1, 12, 4, 7, 0, 15, 2], "urban": [False, True] * 4 + [False]})
    options = dict(value="y", covariates="urban")
    rows.write_parquet("rows.parquet")
    expected = fit("rows.parquet", "poisson", **options).model
    assert [expected["coefficients"][1][key] for key in ("level", "baseline")] == ["true", "false"]
    rows.to_pandas().to_csv("rows.csv")
    assert fit("rows.csv", "poisson", **options, baselines="urban=FALSE").model == expected
    lists = rows.to_dict(as_series=False)
    nullable = rows.to_pandas().astype({"y": object, "urban": "boolean"})
    for table in (rows, lists, rows.to_pandas(), nullable):
        conjugo.fit(table, family="poisson", **options, model="python.json")
        assert json.loads(Path("python.json").read_text()) == expected
    in_r = "library(conjugo); rows <- read.csv('rows.csv'); rows$urban <- as.logical(rows$urban);"
    subprocess.run(
        ["Rscript", "-e", in_r + "write_model(fit(rows, y ~ urban, family = 'poisson'), 'r.json')"], check=True
    )
    assert json.loads(Path("r.json").read_text()) == expected


OUT_OF_MEMORY = {
    sys.executable: """
import conjugo, numpy, os
os.system(f"prlimit --pid {os.getpid()} --data={400 << 20}")
try:
    conjugo.fit({"y": numpy.ones(50_000_000, "int8")}, family="poisson", value="y", threads=2)
except MemoryError:
    print(len(conjugo.fit({"y": [1, 2, 9]}, family="poisson", value="y").groups["n"]))
""",
    "Rscript": """
rows <- data.frame(y = rep(1L, 3e7))
system(sprintf("prlimit --pid %d --data=%d", Sys.getpid(), 400L * 1024L^2L))
failure <- tryCatch(conjugo::fit(rows, y ~ 1, family = "poisson", threads = 2), error = conditionMessage)
if (failure == "out of memory.") cat(nrow(conjugo::fit(data.frame(y = c(1, 2, 9)), y ~ 1, family = "poisson")$groups))
""",
}


@pytest.mark.parametrize("host", OUT_OF_MEMORY, ids=["python", "r"])
def test_a_host_goes_on_after_running_out_of_memory(host):
    Path("program").write_text(OUT_OF_MEMORY[host])
    alone = os.environ | {"OPENBLAS_NUM_THREADS": "1"}  # each of its threads reserves memory
    done = subprocess.run([host, "program"], capture_output=True, env=alone)
    assert done.stdout.strip() == b"3", done.stderr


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

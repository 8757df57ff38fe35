"""The default beta-binomial model in JAGS, written from docs/method.md. The tests use it too."""

import subprocess
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]

MODEL = """model {
  for (i in 1:length(y)) {
    y[i] ~ dbin(rate[i], n[i])
    rate[i] ~ dbeta(strength * centre, strength * (1 - centre)) T(1e-12, 1 - 1e-12)
  }
  new ~ dbeta(strength * centre, strength * (1 - centre))
  centre ~ dbeta(0.5, 0.5)
  share ~ dunif(0, 1)
  strength <- reference / 8 * share / (1 - share)
}"""


def draws(successes: Array, trials: Array, monitored: list[str], iterations: int, folder: Path = Path()) -> Array:
    """A row for each monitored node."""
    pooled = (np.sum(successes) + 0.5) / (np.sum(trials) + 1)
    reference = max(np.exp(np.mean(np.log(trials))), 1 / (pooled * (1 - pooled)))
    vectors = "".join(
        f"{name} <- c({','.join(map(str, cells))})\n" for name, cells in (("y", successes), ("n", trials))
    )
    (folder / "data.R").write_text(f"{vectors}reference <- {reference}\n")
    (folder / "start.R").write_text(f'centre <- {pooled}\n.RNG.name <- "base::Mersenne-Twister"\n.RNG.seed <- 1\n')
    (folder / "model.bug").write_text(MODEL)
    steps = ["model in model.bug", "data in data.R", "compile", "parameters in start.R", "initialize", "update 1000"]
    steps += [*(f"monitor {name}" for name in monitored), f"update {iterations}", "coda *", "exit\n"]
    (folder / "script").write_text("\n".join(steps))
    subprocess.run(["jags", "script"], cwd=folder, check=True, stdout=subprocess.DEVNULL)
    return np.fromfile(folder / "CODAchain1.txt", sep=" ")[1::2].reshape(-1, iterations)


def mean_and_error(values: Array) -> tuple[float, float]:
    """By the means of 50 batches."""
    return values.mean(), values.reshape(50, -1).mean(axis=1).std(ddof=1) / np.sqrt(50)

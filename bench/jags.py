"""Two models in JAGS. The beta-binomial is the default of docs/method.md, and the tests use it too."""

import subprocess
import time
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

# JAGS has no von Mises law, so each log density enters as the mean of a Poisson zero, on the groups' resultants.
VON_MISES = """model {
  for (i in 1:length(raw)) {
    turn[i] ~ dunif(-3.14159265, 3.14159265)
    zeros[i] ~ dpois(1e4 - kappa * resultant[i] * cos(turn[i]) - strength * cos(raw[i] + turn[i] - centre))
  }
  zero ~ dpois(rows * interp.lin(kappa, grid, log_i0) + length(raw) * interp.lin(strength, grid, log_i0))
  centre ~ dunif(-7, 7)
  kappa ~ dunif(0.1, 100)
  strength ~ dunif(0.1, 100)
}"""


def draws(successes: Array, trials: Array, monitored: list[str], iterations: int, folder: Path = Path()) -> Array:
    """A row for each monitored node."""
    pooled = (np.sum(successes) + 0.5) / (np.sum(trials) + 1)
    reference = max(np.exp(np.mean(np.log(trials))), 1 / (pooled * (1 - pooled)))
    data = {"y": successes, "n": trials, "reference": reference}
    return run(MODEL, data, {"centre": pooled}, monitored, iterations, folder)


def run(
    model: str,
    data: dict[str, Any],
    start: dict[str, Any],
    monitored: list[str],
    iterations: int,
    folder: Path,
    burn_in: int = 1000,
) -> Array:
    def in_r(values: dict[str, Any]) -> str:
        return "".join(f"{name} <- c({','.join(map(str, np.atleast_1d(cells)))})\n" for name, cells in values.items())

    (folder / "data.R").write_text(in_r(data))
    (folder / "start.R").write_text(in_r(start) + '.RNG.name <- "base::Mersenne-Twister"\n.RNG.seed <- 1\n')
    (folder / "model.bug").write_text(model)
    steps = ["model in model.bug", "data in data.R", "compile", "parameters in start.R", "initialize"]
    steps += [
        f"update {burn_in}",
        *(f"monitor {name}" for name in monitored),
        f"update {iterations}",
        "coda *",
        "exit\n",
    ]
    (folder / "script").write_text("\n".join(steps))
    subprocess.run(["jags", "script"], cwd=folder, check=True, stdout=subprocess.DEVNULL)
    return np.fromfile(folder / "CODAchain1.txt", sep=" ")[1::2].reshape(-1, iterations)


def von_mises_seconds(angles: Array, group: Array, folder: Path) -> float:
    """The time for 10,000 effective draws of a typical group's direction, scaled up from a short run."""
    cosines, sines = (np.bincount(group, part(angles)) for part in (np.cos, np.sin))
    raw, grid = np.arctan2(sines, cosines), np.geomspace(0.1, 100, 200)
    data = {"raw": raw, "resultant": np.hypot(cosines, sines), "rows": len(angles), "grid": grid}
    data |= {"log_i0": np.log(np.i0(grid)), "zeros": np.zeros(len(raw), int), "zero": 0}
    start = {"centre": np.arctan2(sines.sum(), cosines.sum()), "kappa": 2, "strength": 4, "turn": np.zeros(len(raw))}
    seconds = []
    for iterations in (50, 1050):  # the difference leaves out compiling and burning in
        began = time.perf_counter()
        turns = run(VON_MISES, data, start, ["turn[1:20]"], iterations, folder, burn_in=100)
        seconds.append(time.perf_counter() - began)
    share = np.median([min(one.var() / mean_and_error(one)[1] ** 2 / len(one), 1) for one in turns])
    return float(10 * (seconds[1] - seconds[0]) / share)


def mean_and_error(values: Array) -> tuple[float, float]:
    """By the means of 50 batches."""
    return values.mean(), values.reshape(50, -1).mean(axis=1).std(ddof=1) / np.sqrt(50)

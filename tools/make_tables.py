"""Writes the high-precision tables in tests/data, with mpmath: ./dev exec python tools/make_tables.py [TABLE...]"""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import product
from pathlib import Path
from typing import Any

import mpmath as mp
from scipy import stats

mp.mp.dps = 50
Row = Iterable[Any]


def spread(low: int, high: int, *switches: float) -> list[float]:
    """Points from 10^low to 10^high, dense near 1, and on both sides of each change of method."""
    exponents = [*range(low, -4, 12), *(e / 4 for e in range(-16, 17)), *range(5, high + 1, 3)]
    beside = [x * factor for x in switches for factor in (1 - 1e-12, 1, 1 + 1e-12)]
    return [1.1 * 10.0**e for e in exponents] + beside


def between(low: float, high: float, count: int = 40) -> list[float]:
    """Points that fill the range evenly, and are not round."""
    return [low + (high - low) * (i * (5**0.5 - 1) / 2 % 1) for i in range(1, count + 1)]


def both_signs(points: list[float]) -> list[float]:
    return [x if i % 2 else -x for i, x in enumerate(points)]


def values(function: Callable[..., Any], *arguments: Iterable[float]) -> Iterator[Row]:
    for point in zip(*arguments, strict=True):
        yield *point, function(*map(mp.mpf, point))


def normal_quantile(tail: Any) -> Any:
    return mp.findroot(lambda z: mp.log(mp.ncdf(-z) / tail), stats.norm.isf(float(tail)))


def complex_log_gamma() -> Iterator[Row]:
    sizes = [*spread(-140, 14, 10), *between(0, 20)]
    for size, angle in zip(sizes, between(-1.57, 1.57, len(sizes)), strict=True):
        z = mp.mpc(complex(size * mp.expj(angle)))
        first, second = z * (mp.digamma(z) - mp.log(z)), z * z * mp.psi(1, z) - z
        yield (
            z.real,
            z.imag,
            (mp.loggamma(z) - z * mp.log(z) + z).real,
            first.real,
            first.imag,
            second.real,
            second.imag,
        )


def secant_log_gamma() -> Iterator[Row]:
    def value(size: Any, slope: Any) -> Any:
        z = size * mp.mpc(1, slope) / 2
        return (mp.loggamma(z) - z * mp.log(z) + z).real

    for size, slope in product((0.1, 0.9, 7, 19, 21, 300, 1e6), (-40, -1.1, -0.9, 0.01, 0.5, 3)):
        orders = ((0, 0), (1, 0), (0, 1), (2, 0), (1, 1), (0, 2))
        yield size, slope, *(mp.diff(value, (size, slope), order) for order in orders)


def one_value_tables() -> dict[str, Callable[[], Iterator[Row]]]:
    small = both_signs([x for x in spread(-100, 0) if x < 1])
    wide = [*between(-10, 10), *between(-700, 700)]
    positive = [*spread(-280, 20), *between(0, 20)]
    orders = [*between(0, 3), *between(3, 60)]
    reach = [10**e for e in between(-2, 2.7, 81)[:0:-1]]
    cases: dict[str, tuple[Any, ...]] = {
        "exp": (mp.exp, wide),
        "expm1": (mp.expm1, small + wide),
        "sinh": (mp.sinh, small + wide),
        "log": (mp.log, positive),
        "log1p": (mp.log1p, small + positive),
        "log_add": (lambda a, b: mp.log(mp.exp(a) + mp.exp(b)), wide, between(-10, 10, 81)[:0:-1]),
        "sin": (mp.sin, between(-10, 10) + between(-39000, 39000)),
        "cos": (mp.cos, between(-10, 10) + between(-39000, 39000)),
        "wrap": (lambda x: mp.arg(mp.expj(x)), between(-10, 10) + between(-39000, 39000)),
        "asin": (mp.asin, small + between(-1, 1)),
        "asinh": (mp.asinh, both_signs(positive)),
        "atan2": (mp.atan2, both_signs(positive), between(-10, 10, len(positive) + 1)[:0:-1]),
        "mills_ratio": (lambda z: mp.ncdf(-z) / mp.npdf(z), spread(-20, 8) + between(0, 40)),
        "normal_quantile": (normal_quantile, [10**e for e in between(-300, -2)] + between(0, 0.5)),
        "log_gamma": (mp.loggamma, positive),
        "digamma_gap": (lambda x: mp.log(x) - mp.digamma(x), positive),
        "exponential_integral": (lambda x: mp.exp(x) * mp.e1(x), spread(-280, 20, 600)),
        "any_bessel_i": (mp.besseli, orders, reach),
        "any_bessel_k": (mp.besselk, orders, reach),
    }
    return {name: partial(values, *case) for name, case in cases.items()}


def log_gap() -> Iterator[Row]:
    for ratio in [*spread(-280, 30, 0.5**0.5, 2**0.5), *(1 + s * 10.0**-e for e in range(1, 16) for s in (-1, 1))]:
        yield ratio, mp.log(ratio), mp.mpf(ratio) - 1 - mp.log(ratio)


def scaled_log_gamma() -> Iterator[Row]:
    for x in map(mp.mpf, spread(-280, 20, 10) + between(0, 20)):
        yield x, mp.loggamma(x) - x * mp.log(x) + x, x * (mp.digamma(x) - mp.log(x)), x * x * mp.psi(1, x) - x


def poisson_peak() -> Iterator[Row]:
    for k in map(mp.mpf, [0, 1, 2, 9, 10, 11, 100, 1023, 1024, 1025, 2048, 10**6, 10**12, 2**53]):
        yield k, (k * mp.log(k) if k else 0) - k - mp.loggamma(k + 1)


def bessel_i() -> Iterator[Row]:
    for x in map(mp.mpf, spread(-100, 14, 20) + between(0, 40)):
        a = mp.besseli(1, x) / mp.besseli(0, x)
        yield x, mp.log(2 * mp.pi * mp.besseli(0, x)) - x, x * (a - 1), x * x * (1 - a * a) - x * a, a


def bessel_k() -> Iterator[Row]:
    for x in map(mp.mpf, spread(-280, 14, 2) + between(0, 4)):
        a = mp.besselk(1, x) / mp.besselk(0, x)
        yield x, mp.log(2 * mp.besselk(0, x)) + x, x * (1 - a), x * x * (1 - a * a) + x * a, a


def normal_tails() -> Iterator[Row]:
    for z in (i / 4 + 0.01 for i in range(-120, 121, 3)):
        yield z, mp.ncdf(z), mp.ncdf(-z)


def tail(log_density: Callable[[Any], Any], start: Any, width: Any, end: Any = mp.inf) -> Any:
    """The integral from `start` to `end` of a density that has this width; mirrored if the width is negative."""
    base = log_density(start)
    steps = [start + width * 1.5**i for i in range(-4, 70)]
    points = [start]
    for step in steps:
        points.append(end if abs(step - start) >= abs(end - start) else step)
        if points[-1] == end or log_density(step) < base - 70:
            break
    with mp.workdps(40):
        return abs(mp.quad(lambda t: mp.exp(log_density(t) - base), points, method="gauss-legendre")) * mp.exp(base)


def logit_beta(a: Any, b: Any) -> Callable[[Any], Any]:
    constant = mp.loggamma(a + b) - mp.loggamma(a) - mp.loggamma(b)
    return lambda t: a * t - (a + b) * mp.log1p(mp.exp(t)) + constant


def beta_tails() -> Iterator[Row]:
    shapes = [mp.mpf(x) for x in (0.01, 0.6, 4.5, 60, 299, 301, 1e6, 1e12)]
    for a, b, z in product(shapes, shapes, (-7, -3.9, -2, -0.1)):
        width = mp.sqrt(1 / a + 1 / b)
        offset = float(z * min(width, 1))
        lower = tail(logit_beta(a, b), mp.log(a / b) + offset, -min(width, 1))
        yield a, b, offset, lower, 1 - lower


LAWS = {"normal": 0, "gamma": 1, "inverse_gamma": 2, "beta": 3, "von_mises": 4, "hyperbola": 5}
Member = tuple[float, float, float]  # weight and two parameters


def on_link_scale(law: str, first: Any, second: Any) -> tuple[Callable[[Any], Any], Any, Any]:
    """The log density, mode and width."""
    if law == "normal":
        return lambda t: -((t - first) ** 2) / (2 * second) - mp.log(2 * mp.pi * second) / 2, first, mp.sqrt(second)
    if law == "beta":
        return logit_beta(first, second), mp.log(first / second), min(mp.sqrt(1 / first + 1 / second), 1)
    if law in ("gamma", "inverse_gamma"):
        sign = 1 if law == "gamma" else -1
        constant = first * mp.log(second) - mp.loggamma(first)
        return (
            lambda t: sign * first * t - second * mp.exp(min(sign * t, 100)) + constant,
            sign * mp.log(first / second),
            min(first**-0.5, 1),
        )
    if law == "von_mises":
        log_z = mp.log(2 * mp.pi * mp.besseli(0, second))
        return lambda t: second * mp.cos(t - first) - log_z, first, min(second**-0.5, 1)
    log_z = mp.log(2 * mp.besselk(0, second))
    return lambda t: -second * mp.cosh(min(abs(t - first), 200)) - log_z, first, min(second**-0.5, 1)


def quantile(law: str, members: list[Member], beyond: Any, side: int) -> Any:
    """The point with probability `beyond` on its `side`, by Newton's method inside a bracket."""
    parts = [(weight, *on_link_scale(law, mp.mpf(first), mp.mpf(second))) for weight, first, second in members]
    centre = parts[0][2]
    if law == "von_mises":
        centre = mp.arg(sum(w * mp.besseli(1, k) / mp.besseli(0, k) * mp.expj(mu) for w, mu, k in members))
    end = centre + side * (mp.pi if law == "von_mises" else mp.inf)
    t = centre + side * min(stats.norm.isf(float(beyond)) * parts[0][3], 3)
    inside, outside = (centre - side * mp.pi, end) if law == "von_mises" else (-end, end)
    for step in range(200):
        mass = sum(
            w
            * (
                tail(f, t, side * width, end)
                if law in ("von_mises", "hyperbola") or side * (t - mode) >= 0
                else 1 - tail(f, t, -side * width)
            )
            for w, f, mode, width in parts
        )
        if abs(mass / beyond - 1) < 1e-19:
            break
        inside, outside = (t, outside) if mass > beyond else (inside, t)
        move = side * mp.log(mass / beyond) * mass / sum(w * mp.exp(f(t)) for w, f, _, _ in parts)
        t += mp.sign(move) * min(abs(move), 2**step)
        if not min(inside, outside) < t < max(inside, outside):
            t = (inside + outside) / 2
    else:
        raise ArithmeticError(f"no convergence for {law} {members}")
    return 1 / (1 + mp.exp(-t)) if law == "beta" else mp.exp(t) if "gamma" in law else t


def interval_rows(cases: Iterable[tuple[str, list[Member]]], levels: Iterable[float]) -> Iterator[Row]:
    for (law, members), level in product(cases, levels):
        ends = [quantile(law, members, (1 - mp.mpf(level)) / 2, side) for side in (-1, 1)]
        yield LAWS[law], level, *ends, *(cell for member in members for cell in member)


def intervals() -> Iterator[Row]:
    shapes = (0.03, 0.4, 0.99, 1.01, 7.3, 299, 301, 4.4e4, 1e12)
    cases = [(law, shape, 2.5) for law in ("gamma", "inverse_gamma") for shape in shapes]
    cases += [("beta", a, b) for a, b in product((0.05, 0.9, 24, 3e3, 2.5e11), (0.3, 1, 17, 9e7))]
    cases += [
        (law, 0.7, kappa)
        for law in ("von_mises", "hyperbola")
        for kappa in (1e-7, 0.02, 0.49, 0.51, 3, 17, 21, 900, 5e13)
    ]
    cases += [("normal", -3, 0.04), ("hyperbola", 0.7, 1e-40)]
    return interval_rows(((law, [(1, first, second)]) for law, first, second in cases), (0.5, 0.95, 0.999999))


def mixture_intervals() -> Iterator[Row]:
    cases: list[tuple[str, list[Member]]] = [
        ("normal", [(0.9, 0, 1), (0.1, 3, 0.01)]),
        ("normal", [(0.97, 5, 1e-6), (0.03, -40, 100)]),
        ("gamma", [(0.5, 0.3, 10), (0.5, 900, 3000)]),
        ("gamma", [(0.75, 2, 1), (0.25, 0.02, 1)]),
        ("inverse_gamma", [(0.25, 1.5, 1), (0.75, 40, 35)]),
        ("beta", [(0.5, 0.4, 9), (0.5, 700, 20)]),
        ("von_mises", [(0.75, 3, 2), (0.25, 4.5, 0.3)]),
        ("von_mises", [(0.5, 0.1, 400), (0.5, -2, 30)]),
        ("hyperbola", [(0.875, 20, 50), (0.125, 22, 0.1)]),
    ]
    return interval_rows(cases, (0.8, 0.95))


def main() -> None:
    folder = Path(__file__).resolve().parents[1] / "tests" / "data"
    special = [log_gap, scaled_log_gamma, complex_log_gamma, secant_log_gamma, poisson_peak]
    special += [bessel_i, bessel_k, normal_tails, beta_tails]
    tables = one_value_tables() | {table.__name__: table for table in special}
    laws = {table.__name__: table for table in (intervals, mixture_intervals)}
    for name in sys.argv[1:] or tables | laws:
        lines = (" ".join(repr(float(cell)) for cell in row) + "\n" for row in (tables | laws)[name]())
        ((folder if name in laws else folder / "special") / f"{name}.txt").write_text("".join(lines))


if __name__ == "__main__":
    main()

"""Claims that take many tables to check, and so run in one process."""

import conjugo
import numpy as np
import pytest


def draw_rows(family, truths, sizes, random):
    if family == "poisson":
        return random.poisson(truths * sizes)
    if family == "binomial":
        return random.binomial(sizes, truths / (1 + truths))
    return random.normal(truths, 0.7) if family == "normal" else random.gamma(3, truths / 3)


@pytest.mark.parametrize("family", ["poisson", "binomial", "normal", "gamma"])
@pytest.mark.parametrize(("groups", "tables"), [(10, 200), (3000, 1)])
def test_predictive_intervals_cover_known_groups_and_new_ones(family, groups, tables):
    random = np.random.default_rng(2)
    size = {"poisson": {"exposure": "n"}, "binomial": {"trials": "n"}}.get(family, {})
    held = {"known": [], "new": []}
    for _ in range(tables):
        truths, sizes = random.gamma(4, 1 / 4, groups), random.integers(5, 40, 3 * groups)
        rows = {
            "g": np.repeat(range(groups), 3),
            "y": draw_rows(family, np.repeat(truths, 3), sizes, random),
            "n": sizes,
        }
        fit = conjugo.fit(rows, family=family, by="g", value="y", **size)
        ahead = {"prior": fit, "next_precision": 60 if size else None}
        known, new = conjugo.predict(rows, by="g", value="y", **size, **ahead), conjugo.predict(**ahead)
        for kind, found, true in (("known", known.table, truths), ("new", new.table, random.gamma(4, 1 / 4, groups))):
            later = draw_rows(family, np.tile(true, (20, 1)), 60, random)
            held[kind].append(np.mean((found["next_lower"] <= later) & (later <= found["next_upper"])))
    assert all(0.93 <= np.mean(shares) <= 0.985 for shares in held.values())


def test_the_false_discovery_rate_is_held_among_few_groups():
    random = np.random.default_rng(1)
    shares = []
    for _ in range(1000):
        truths, se = random.normal(1, 0.5, 15), random.lognormal(-1, 0.5, 15)
        rows = {"y": random.normal(truths, se), "se": se}
        found = conjugo.fit(rows, family="normal", value="y", se="se", above=1, below=1, fdr=0.1).groups
        false = found["flagged"] * ((found["p_above"] > 0.5) != (truths > 1))
        shares.append(false.sum() / max(found["flagged"].sum(), 1))
    assert 0.07 < np.mean(shares) <= 0.11

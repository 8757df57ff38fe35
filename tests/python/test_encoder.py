import numpy as np
import pandas as pd
import pytest
from conjugo.sklearn import ShrinkageEncoder
from numpy.testing import assert_allclose
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import GroupKFold, ShuffleSplit
from sklearn.utils.estimator_checks import parametrize_with_checks


@parametrize_with_checks([ShrinkageEncoder()])
def test_scikit_learns_checks(estimator, check):
    check(estimator)


def test_a_row_does_not_see_its_own_target():
    random = np.random.default_rng(1)
    X = random.integers(0, 300, (1500, 1))
    y = random.normal(random.normal(size=300)[X[:, 0]])
    encoder = ShrinkageEncoder(random_state=1)
    before = encoder.fit_transform(X, y)
    after = encoder.fit_transform(X, y + 5 * (np.arange(len(y)) == 7))
    assert after[7] == before[7] and not np.array_equal(after, before)


def test_noise_predicts_nothing():
    random = np.random.default_rng(2)
    X, y = random.integers(0, 1000, (4000, 1)), random.integers(0, 2, 4000)
    assert abs(roc_auc_score(y, ShrinkageEncoder(random_state=1).fit_transform(X, y)) - 0.5) < 0.03


def test_it_comes_near_the_true_priors_estimates():
    random = np.random.default_rng(3)
    codes = np.repeat(np.arange(2000), 5)
    y = random.binomial(1, random.beta(2, 6, 2000)[codes])
    encoder = ShrinkageEncoder().fit(codes[:, None], np.where(y, "yes", "no"))
    assert_allclose(encoder.transform(np.arange(2000)[:, None])[:, 0], (2 + np.bincount(codes, y)) / 13, atol=0.04)
    assert encoder.transform([[-5]]) == pytest.approx(0.25, abs=0.02)


@pytest.mark.parametrize(("family", "turn"), [("von-mises", 360), ("axial", 180)])
def test_a_direction_is_a_cosine_and_a_sine(family, turn):
    X = pd.DataFrame({"site": ["north"] * 20 + [None] * 20, "other": [1, 2] * 20})
    y = np.array([-0.03, 0.03] * 10 + [0.22, 0.28] * 10) % 1 * turn
    encoded = ShrinkageEncoder(family, "degrees").set_output(transform="pandas").fit(X, y).transform(X)
    assert list(encoded) == ["site_cos", "site_sin", "other_cos", "other_sin"]
    assert_allclose(encoded.iloc[[0, -1], :2], np.eye(2), atol=0.01)


def test_classes_and_splitters():
    X, y = np.repeat([[0], [1], [2]], 30, 0), np.repeat(list("abc"), 30)
    encoder = ShrinkageEncoder(cv=GroupKFold(3))
    assert_allclose(encoder.fit_transform(X, y, groups=np.arange(90) % 3)[::30], np.eye(3), atol=0.06)
    assert list(encoder.get_feature_names_out()) == ["x0_a", "x0_b", "x0_c"]
    with pytest.raises(ValueError, match="exactly once"):
        ShrinkageEncoder(cv=ShuffleSplit()).fit_transform(X, y)

"""A target encoder for scikit-learn. It needs the extra: pip install 'conjugo[sklearn]'."""

from __future__ import annotations

import warnings
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, OneToOneFeatureMixin, TransformerMixin
from sklearn.model_selection import KFold, StratifiedKFold, check_cv
from sklearn.preprocessing import LabelBinarizer, OrdinalEncoder
from sklearn.utils.multiclass import type_of_target
from sklearn.utils.validation import check_consistent_length, check_is_fitted, column_or_1d, validate_data

import conjugo

Array = NDArray[Any]


class ShrinkageEncoder(OneToOneFeatureMixin, TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """Encode each category by its shrunken target rate, mean or direction.

    How far to shrink is learned for each column. `fit_transform` encodes each row from the other folds alone, so that
    its own target does not leak into it; it therefore differs from `fit` followed by `transform`. A new category
    gets the prior's centre.

    Parameters
    ----------
    family
        A family of one coordinate. Left out, it is binomial for each class of a class target, and else normal.
        Whole numbers count as classes, so name the family for those that are not.
    units
        Of a target that is an angle. Each column then becomes the cosine and the sine of the mean direction.
    cv
        The number of folds of `fit_transform`, or a splitter whose test sets hold each row once.
    random_state
        Shuffles the rows into folds.

    Examples
    --------
    >>> X = [["a"]] * 20 + [["b"]] * 20 + [["c"]] * 2
    >>> y = [1, 0, 0, 0] * 5 + [1, 1, 1, 0] * 5 + [1, 1]
    >>> ShrinkageEncoder().fit(X, y).transform([["a"], ["b"], ["c"]]).round(2).ravel()
    array([0.29, 0.73, 0.79])
    """

    def __init__(
        self, family: str | None = None, units: str | None = None, cv: Any = 10, random_state: Any = None
    ) -> None:
        self.family = family
        self.units = units
        self.cv = cv
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: ArrayLike) -> ShrinkageEncoder:
        """Learn each category's encoding from all the rows."""
        self._fit(X, y)
        return self

    def fit_transform(self, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None = None) -> Array:
        """Learn from all the rows, and encode each from the folds that it is not in. `groups` goes to the splitter."""
        codes, targets = self._fit(X, y)
        y = np.asarray(y).ravel()
        splitter = self.cv
        if isinstance(splitter, int | np.integer):
            stratify = self.classes_ is not None and np.unique(y, return_counts=True)[1].min() >= splitter
            splitter = (StratifiedKFold if stratify else KFold)(
                min(splitter, len(y)), shuffle=True, random_state=self.random_state
            )
        folds = list(check_cv(splitter).split(codes, y, groups))
        tested = np.concatenate([test for _, test in folds])
        if not np.array_equal(np.sort(tested), np.arange(len(codes))):
            raise ValueError("the test sets of cv must hold each row exactly once.")
        encoded = np.concatenate(
            [_look_up(self._learn(codes[train], targets[train]), codes[test]) for train, test in folds]
        )
        return encoded[np.argsort(tested)]

    def transform(self, X: ArrayLike) -> Array:
        """Encode rows that took no part in the fit."""
        check_is_fitted(self)
        validate_data(self, X, skip_check_array=hasattr(X, "columns"), dtype=None, ensure_all_finite=False, reset=False)
        return _look_up(self.encodings_, self._coder.transform(X))

    def get_feature_names_out(self, input_features: ArrayLike | None = None) -> Array:
        """The columns' own names, or each with a class, or with cos and sin."""
        names = super().get_feature_names_out(input_features)
        parts = ["cos", "sin"] if self.units else self.classes_ if self.encodings_[0].shape[1] > 1 else None
        return np.array(names if parts is None else [f"{name}_{part}" for name in names for part in parts], object)

    def _fit(self, X: ArrayLike, y: ArrayLike) -> tuple[Array, Array]:
        if y is None:
            raise ValueError("ShrinkageEncoder requires y to be passed, but the target y is None")
        validate_data(self, X, skip_check_array=hasattr(X, "columns"), dtype=None, ensure_all_finite=False)
        target = column_or_1d(y, warn=True)
        check_consistent_length(X, target)
        self._coder = OrdinalEncoder(
            dtype=np.int64, handle_unknown="use_encoded_value", unknown_value=-1, encoded_missing_value=-2
        )
        codes = self._coder.set_output(transform="default").fit_transform(X)
        self.categories_ = self._coder.categories_
        has_classes = self.family is None and type_of_target(target, "y", raise_unknown=True) != "continuous"
        self.family_ = self.family or ("binomial" if has_classes else "normal")
        classes = LabelBinarizer().fit(target) if has_classes else None
        self.classes_ = None if classes is None else classes.classes_
        targets = target.astype(float)[:, None] if classes is None else classes.transform(target)
        self.encodings_ = self._learn(codes, targets)
        return codes, targets

    def _learn(self, codes: Array, targets: Array) -> list[Array]:
        """For each column, a row for each category, then one for missing values, and last one for new categories."""
        encodings = []
        for column, categories in zip(codes.T, self.categories_, strict=True):
            table = np.column_stack([self._estimates(column, len(categories) + 2, target) for target in targets.T])
            if self.units:
                angles = conjugo._core.call(
                    "to_radians", {"angles": table.ravel(), "family": self.family_, "units": self.units}
                )
                table = np.nan_to_num(
                    np.column_stack([np.cos(angles), np.sin(angles)])
                )  # 0 where there is no direction
            encodings.append(table)
        return encodings

    def _estimates(self, codes: Array, size: int, target: Array) -> Array:
        options: Any = {"family": self.family_, "units": self.units, "value": "y", "by": "code", "plain": True}
        counts = np.bincount(codes + 2)
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", conjugo.Notice)
            if counts.max() == 1 or np.count_nonzero(counts) == 1 or np.ptp(target) == 0:
                # Nothing tells the categories apart from the noise.
                pooled = conjugo.fit({"code": 0 * codes, "y": target}, precision=1, columns="raw", **options)
                return np.full(size, pooled.groups["raw"][0])
            fit = conjugo.fit({"code": codes, "y": target}, columns="estimate", **options)
        estimates = np.full(size, fit.model["components"][0]["centre"], float)
        estimates[fit.groups["code"]] = fit.groups["estimate"]
        return estimates

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        tags.input_tags.categorical = tags.input_tags.string = tags.input_tags.allow_nan = True
        return tags


def _look_up(encodings: list[Array], codes: Array) -> Array:
    return np.hstack([table[column] for table, column in zip(encodings, codes.T, strict=True)])

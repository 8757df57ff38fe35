"""What the extension does with an argument of a type that it does not know."""

import os
from collections.abc import Mapping
from dataclasses import is_dataclass

import numpy as np

from conjugo._results import Fit


def plain(value: object) -> object:
    if isinstance(value, os.PathLike):
        return os.path.abspath(value)
    if isinstance(value, Fit):
        return value.model
    if isinstance(value, Mapping):
        return dict(value)
    if is_dataclass(value):
        return vars(value)
    array = np.asarray(value)
    if array.dtype.kind in "biuf" and array.ndim in (1, 2):
        return np.ascontiguousarray(array, float)
    if array.ndim > 2 or (array.ndim == 0 and array.dtype.kind not in "biuf"):
        raise TypeError(f"conjugo cannot take {value!r:.80} as an argument")
    return array.tolist()

"""The `law` verb, as the tests call it."""

import numpy as np
import polars as pl
from command import spelled, table


def arguments(name, parameters):
    return [
        "law",
        name,
        *(["--parameters", ",".join(f"{key}={spelled(x)}" for key, x in parameters.items())] if parameters else []),
    ]


def law(name, parameters, functions, at=None):
    return table(
        *arguments(name, parameters),
        "--functions",
        functions,
        *([] if at is None else ["--at=" + ",".join(map(spelled, at))]),
    )


def draws(name, parameters, count=20_000):
    return np.squeeze(np.column_stack(list(table(*arguments(name, parameters), "--draws", count).values())))


def fitted(name, x, **fixed):
    frame = pl.DataFrame(np.reshape(x, (len(x), -1)), orient="row")
    frame.write_csv("x.csv")
    return {
        key: column[0]
        for key, column in table(*arguments(name, fixed), "x.csv", "--value", ",".join(frame.columns), "--fit").items()
    }

import numpy as np
import pandas as pd

TOLERANCE = 1e-3
"""Of scores between runs that differ in row order, threads or unit. DONE trains in float32."""


def assert_same_nodes(found, expected, tolerance=TOLERANCE):
    """Numbers within the tolerance; rule ids, flags and patterns exactly."""
    assert list(found.columns) == list(expected.columns)
    assert list(found.index) == list(expected.index)
    for name, column in expected.items():
        if column.dtype.kind == "f":
            np.testing.assert_allclose(found[name], column, tolerance, tolerance, err_msg=name)
        elif name.endswith("embedding"):
            np.testing.assert_allclose(np.stack(found[name]), np.stack(column), atol=10 * tolerance)
        else:
            assert _spelled(found[name]) == _spelled(column), name


def _spelled(column):
    return [str(list(it)) if pd.api.types.is_list_like(it) else str(it) for it in column.dropna()]


def score_columns(result):
    return result.nodes.filter(regex="(score|^probability)$")


def assert_valid(result):
    assert result.nodes.index.equals(result.graph.ids)
    assert np.isfinite(score_columns(result).to_numpy(float)).all()

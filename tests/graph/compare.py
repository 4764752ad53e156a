import numpy as np
import pandas as pd


def relationship_rows(graph):
    """The relationships in a fixed order and without their identity."""
    table = graph.relationships().astype({"source": str, "target": str, "type": str})
    return table.sort_values(list(table.columns), ignore_index=True)


def assert_same_graph(graph, expected):
    pd.testing.assert_index_equal(graph.ids, expected.ids)
    pd.testing.assert_frame_equal(relationship_rows(graph), relationship_rows(expected))
    assert list(graph.labels) == list(expected.labels)
    assert graph.directed == expected.directed
    np.testing.assert_equal(graph.truth, expected.truth)
    assert list(graph.features) == list(expected.features)
    for name, feature in graph.features.items():
        np.testing.assert_equal(feature.tolist(), expected.features[name].tolist())

"""Properties as they really are, as a matrix; and the record that treats a new graph alike."""

import json
from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse

from graphad_neo4j import Graph
from graphad_neo4j.errors import InputError
from graphad_neo4j.graph.encoding import dense, encode
from graphad_neo4j.graph.scaling import fit_scale
from graphad_neo4j.graph.structural_features import structural_features

RANDOM = np.random.default_rng(0)


def path_with(labels=None, **columns):
    count = len(next(iter(columns.values())))
    edges = pd.DataFrame({"source": range(count - 1), "target": range(1, count)})
    nodes = pd.DataFrame({"id": range(count), "label": labels or "Node"} | columns)
    return Graph.from_pandas(edges, nodes, label="label", features=[*columns])


def matrix(graph, record=None):
    return dense(encode(graph, record).matrix)


@pytest.mark.parametrize(
    "convert",
    [
        lambda x: 1e-9 * x,
        lambda x: 10**15 + x,
        Decimal,
        lambda x: date(2020, 1, 1) + timedelta(days=x),
        lambda x: datetime(2020, 1, 1, x, tzinfo=UTC),
        lambda x: timedelta(minutes=x),
        lambda x: time(hour=x),
    ],
    ids=["tiny", "huge", "decimal", "date", "moment", "duration", "time"],
)
def test_anything_ordered_is_encoded_like_a_number_whatever_its_unit(convert):
    values = [3, 1, 4, 9, 5, 2, 6, 8]
    converted = matrix(path_with(x=[convert(value) for value in values]))
    assert_allclose(converted, matrix(path_with(x=values)), atol=1e-5)


def test_a_normal_feature_is_standardised():
    values = RANDOM.normal(40, 12, 5000)
    assert_allclose(matrix(path_with(x=values))[:, 0], (values - 40) / 12, atol=0.15)


def test_a_heavy_tail_is_taken_by_its_logarithm():
    logarithms = RANDOM.normal(8, 2, 5000)
    encoded = matrix(path_with(x=np.exp(logarithms)))[:, 0]
    assert np.corrcoef(encoded, logarithms)[0, 1] > 0.98
    assert np.abs(encoded).max() < 5


def test_one_typo_stands_out_and_moves_nothing_else():
    values = RANDOM.normal(size=1000)
    before, after = (matrix(path_with(x=np.append(values, last))) for last in (0, 1e12))
    assert after[-1] > 12
    assert_allclose(after[:-1], before[:-1], atol=0.02)


@given(st.lists(st.floats(allow_nan=False, allow_infinity=False), min_size=1, max_size=30))
def test_scaling_is_finite_and_keeps_the_order(values):
    values = np.sort(values)
    scaled = fit_scale(values).apply(values)
    assert np.isfinite(scaled).all()
    assert (np.diff(scaled) >= 0).all()


def test_categories_and_tags_get_a_column_each_and_rare_ones_share_one():
    cities = ["Oslo", "Lima", "Oslo", "Lima", "Pune", "Riga"]
    encoded = encode(path_with(city=cities, tags=[["a", "b", "a"], ["b"], [], ["a"], ["c"], []]))
    assert encoded.names == [
        *("city=Lima", "city=Oslo", "city=(rare)", "tags=a", "tags=b", "tags=(rare)")
    ]
    marked = ["".join(map(str, row)) for row in np.sign(dense(encoded.matrix)).astype(int)]
    assert marked == ["010110", "100010", "010000", "100100", "001001", "001000"]


def test_many_categories_and_sparse_vectors_stay_sparse():
    assert sparse.issparse(encode(path_with(x=[f"c{k // 2}" for k in range(400)])).matrix)
    words = sparse.random_array((50, 1000), density=0.01, rng=RANDOM)
    encoded = encode(Graph.from_scipy(sparse.eye_array(50, k=1), features=words))
    assert encoded.matrix.nnz == words.nnz


def test_a_wide_vector_does_not_drown_a_single_number():
    encoded = matrix(path_with(a=RANDOM.normal(size=500), v=list(RANDOM.normal(size=(500, 200)))))
    assert encoded[:, 1:].var(axis=0).sum() == pytest.approx(4 * encoded[:, 0].var(), rel=0.2)


def test_lists_of_one_length_are_vectors_and_others_are_summarised():
    graph = path_with(point=[[1, 2], [3, 5], [0, 4]], sums=[[1.0], [], [2.0, 9.0, 4.0]])
    assert encode(graph).names == [
        *("point[0]", "point[1]"),
        *("sums (length)", "sums (mean)", "sums (smallest)", "sums (largest)"),
    ]


@pytest.mark.parametrize("gap", [None, np.nan, np.inf])
def test_a_gap_takes_the_mean_of_the_neighbours_and_is_reported(gap):
    encoded = encode(path_with(x=[1.0, 2.0, gap, 8.0, 5.0]))
    assert encoded.matrix[2] == pytest.approx(encoded.matrix[[1, 3]].mean())
    assert encoded.notes == [
        "Feature 'x' is missing or unusable on 1 node, and was filled in from similar nodes."
    ]


def test_each_label_has_its_own_scale_and_its_own_properties():
    labels = ["Person"] * 4 + ["Firm"] * 4
    graph = path_with(labels, size=[1, 2, 3, 5, 100, 200, 300, 500], age=[9, 7, 5, 3] + [None] * 4)
    encoded = encode(graph)
    assert_allclose(encoded.matrix[:4, 1], encoded.matrix[4:, 1], atol=1e-6)
    assert not encoded.matrix[4:, 0].any()
    assert encoded.notes == []


def test_what_cannot_help_is_reported():
    graph = path_with(name=[*"abcd"], one=[1] * 4, mixed=[1, 2, "n/a", "n/a"], wild=[np.inf] * 4)
    assert encode(graph).notes == [
        "Feature 'name' says nothing: no two nodes share a value.",
        "Feature 'one' says nothing: nodes of one kind all have the same value.",
        "Feature 'wild' is left out: it has no finite value.",
        "Feature 'mixed' mixes kinds of value (number and text); each is kept apart.",
    ]


VALUES = st.one_of(
    st.none(),
    st.booleans(),
    st.integers(-(2**63), 2**63 - 1),
    st.floats(),
    st.text("ab", max_size=2),
    st.dates(),
    st.datetimes(timezones=st.none() | st.just(UTC)),
    st.timedeltas(timedelta(days=-10_000), timedelta(days=10_000)),
    st.lists(st.floats(), max_size=3),
    st.lists(st.text("ab", max_size=1) | st.none(), max_size=3),
)


@given(st.lists(VALUES, min_size=1, max_size=12))
def test_any_mess_gives_finite_numbers_and_a_record_that_repeats_them(values):
    graph = path_with(x=pd.Series([*values, "given"], dtype=object))
    encoded = encode(graph)
    assert np.isfinite(dense(encoded.matrix)).all()
    record = json.loads(json.dumps(encoded.record, allow_nan=False))
    assert_array_equal(matrix(graph, record), dense(encoded.matrix))


def test_a_record_encodes_new_data_as_it_did_the_old():
    old = encode(path_with(age=[20, 30, 40, 50], city=["Oslo", "Lima"] * 2))
    new = encode(path_with(city=["Lima", "Pune"], age=[50, 30], other=[1, 2]), old.record)
    assert new.names == old.names
    assert_array_equal(new.matrix[0], old.matrix[3])
    assert new.names[new.matrix[1].argmax()] == "city=(rare)"


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        ({"Place": [[1, 2], [3, 4]]}, "fitted with feature 'place'.*Did you mean Place?"),
        ({"place": ["a", "b"]}, "holds values of kind text, but the model was fitted on vector"),
        ({"place": [[1, 2, 3]] * 2}, "has 3 numbers per node, but the model was fitted on 2"),
    ],
)
def test_new_data_that_does_not_match_the_record_is_refused(columns, message):
    record = encode(path_with(place=[[1, 2], [3, 5]])).record
    with pytest.raises(InputError, match=message):
        encode(path_with(**columns), record)


def test_a_label_that_the_record_has_not_seen_is_reported():
    record = encode(path_with(["A", "A"], x=[1, 2])).record
    assert (
        "not seen feature 'x' on label 'B'"
        in encode(path_with(["A", "B"], x=[1, 2]), record).notes[0]
    )


def test_a_feature_without_any_usable_value_is_refused_in_a_fit_and_reported_later():
    useless = path_with(x=[np.inf, -np.inf])
    with pytest.raises(InputError, match="No node has a finite value of x"):
        encode(useless)
    encoded = encode(useless, encode(path_with(x=[1, 2])).record)
    assert encoded.notes == ["Feature 'x' is left out: it has no finite value."]


def test_a_structural_record_needs_the_weights_it_was_made_with():
    edges = pd.DataFrame({"source": [0, 1], "target": [1, 2], "amount": [3, 4], "nothing": 0})
    record = encode(Graph.from_pandas(edges, weight="amount")).record
    for weight in (None, "nothing"):
        with pytest.raises(InputError, match="needs each node's typical weight"):
            encode(Graph.from_pandas(edges, weight=weight), record)


def test_without_features_structural_ones_are_used_and_named():
    encoded = encode(Graph.from_networkx(nx.karate_club_graph()))
    assert encoded.notes[0].startswith("No features were given, so structural ones are used: ")
    assert all(name in encoded.notes[0] for name in encoded.names)


@given(st.integers(0, 1000))
def test_structural_features_equal_networkx(seed):
    network = nx.gnm_random_graph(15, 45, seed, directed=True)
    for source, target, values in network.edges(data=True):
        values["weight"] = 1 + (source * target) % 7
    links = nx.Graph()
    for source, target, weight in network.edges(data="weight"):
        before = links.get_edge_data(source, target, {"weight": 0})["weight"]
        links.add_edge(source, target, weight=before + weight)
    found, degree = pd.DataFrame(structural_features(Graph.from_networkx(network))), links.degree
    for node, near in links.adjacency():
        in_common = sum(
            len(nx.common_neighbors(links, node, other)) / (max(degree[node], degree[other]) + 5)
            for other in near
        )
        assert found.loc[node].tolist() == pytest.approx(
            [
                in_common / (degree[node] + 5),
                np.prod([degree[other] for other in near], dtype=float) ** (1 / len(near)),
                network.out_degree[node] / network.degree[node],
                np.prod([link["weight"] for link in near.values()]) ** (1 / len(near)),
            ]
        )

"""The main job on public data, from reading to `clear`."""

import numpy as np
import pandas as pd
import pytest

import graphad_neo4j as ga
from tests.store.helpers import cypher, snapshot
from tests.store.writing import assert_undone, expected, stored

pytestmark = pytest.mark.slow

TRANSFERS = """
MATCH (source:Entity)<-[:ORIGINATOR]-(filing:Filing)-[:BENEFITS]->(target:Entity)
RETURN source, target, filing.amount AS weight
"""


def assert_templates_answer(db, result):
    top = db.query("top")
    assert top["id"].tolist() == result.top()["id"].tolist()
    repeated = result.nodes["rule_id"].map(result.rules["instances"]) > 1
    node = result.nodes["score"][repeated].idxmax()
    similar = db.query("similar", id=node)
    assert len(similar) > 0
    assert all(similar["paths"].map(len))
    for each in (top["id"][0], node):
        assert str(db.explain(each)) == str(result.explain(each))


def test_fincen_by_a_cypher_projection(start_server, server_version, public_data):
    server = start_server(server_version, dump=public_data / "neo4j/fincen/fincen-50.dump")
    with ga.connect(env_file=server.env_file) as db:
        original = snapshot(db)
        result = ga.analyze(db.read(cypher=TRANSFERS))
        db.write(result)
        [row] = cypher(db, "MATCH (it:Entity) RETURN collect(it.graphadScore) AS scores")
        assert np.isfinite(row["scores"]).sum() == 2277
        assert_templates_answer(db, result)

        edges = db.query("explain", id=result.top(1)["id"][0])
        assert len(edges) > 0
        for edge in edges.itertuples():
            routes = [[node["id"] for node in path.nodes[::2]] for path in edge.paths]
            assert routes
            assert all(route == [edge.source, edge.target] for route in routes)
            assert all(path.nodes[1].labels == {"Filing"} for path in edge.paths)
            assert {path.nodes[1]["amount"] for path in edge.paths} == {edge.weight}

        again = ga.analyze(db.read(cypher=TRANSFERS))
        pd.testing.assert_frame_equal(again.nodes, result.nodes)
        assert db.write(again).written == 0
        assert_undone(db, original)


def test_tolokers_with_features(start_server, public_data):
    edges, nodes = (
        pd.read_parquet(public_data / f"tolokers/{it}.parquet") for it in ("edges", "nodes")
    )
    with ga.connect(env_file=start_server().env_file) as db:

        def outline():
            """A snapshot of so many relationships would take longer than the job."""
            return [
                cypher(db, statement)
                for statement in (
                    "MATCH (it) RETURN labels(it), properties(it) ORDER BY it.id",
                    "MATCH ()-[it]->() RETURN type(it), keys(it), count(*)",
                    "SHOW INDEXES YIELD name",
                )
            ]

        db.load(edges, nodes[["id", "features"]], default_label="Worker")
        original = outline()
        graph = db.read(labels="Worker", features=["features"], direction="undirected")
        assert (graph.node_count, graph.relationship_count) == (11_758, 519_000)
        result = ga.analyze(graph)
        db.write(result)
        assert np.isfinite(result.nodes["score"]).all()
        assert stored(db, key="id") == expected(result)
        assert_templates_answer(db, result)
        db.clear()
        assert outline() == original

"""On a Cypher projection, the paths behind an edge are those that the query matched."""

import pytest

import graphad_neo4j as ga
from tests.store.helpers import cypher

PAYMENTS = """
CREATE (a:Bank {id: 'a'}), (b:Bank {id: 'b'})
WITH * UNWIND [[a, b, 1], [a, b, 2], [a, b, 900], [b, a, 4], [a, a, 8]] AS row
WITH row[0] AS payer, row[1] AS payee, row[2] AS amount
CREATE (payer)<-[:FROM]-(:Filing {amount: amount, note: 'x'})-[:TO]->(payee)
"""
SMALL = "(a)<-[:FROM]-(f)-[:TO]->(b) WHERE f.amount < $most"
EACH = [("a", "a", [8]), ("a", "b", [1]), ("a", "b", [2]), ("b", "a", [4])]
MERGED = [("a", "a", [8]), ("a", "b", [1, 2]), ("b", "a", [4])]

QUERIES = {
    "a row each": (f"MATCH {SMALL} RETURN a AS source, b AS target, f.amount AS weight", EACH),
    "summed": (f"MATCH {SMALL} RETURN a AS source, b AS target, sum(f.amount) AS weight", MERGED),
    "summed earlier": (
        f"CYPHER 5 match p = {SMALL} with a, b, sum(f.amount) as weight where weight > 0 "
        "return distinct a as source, b as target, weight order by weight limit 9",
        MERGED,
    ),
    "in pieces, with words that look like clauses": (
        """
        MATCH (via)-[:FROM]->(target), (via) // RETURN, MATCH (it's
        MATCH (via)-[:TO]->(source)
        WHERE via.amount < $most AND NOT via.note STARTS WITH ' RETURN (, MATCH ('
          AND EXISTS { MATCH (via)--(other) RETURN other }
        RETURN target AS `source`, source AS target, via
        """,
        EACH,
    ),
    "a union, by shortest routes": (
        "MATCH (source)<-[:FROM]-(via {amount: 1})-[:TO]->(target) RETURN source, target, via "
        "UNION "
        "MATCH (source)<-[:FROM]-(via {amount: 4})-[:TO]->(target) RETURN source, target, via",
        [("a", "b", [1]), ("b", "a", [4])],
    ),
}


@pytest.mark.parametrize(("query", "behind"), QUERIES.values(), ids=QUERIES)
def test_paths_go_through_the_filings_behind_each_edge(db, query, behind):
    cypher(db, PAYMENTS)
    graph = db.read(cypher=query, parameters={"most": 100}, key="id")
    db.write(ga.Grammar().fit(graph).result_, indexes=False)

    def amounts(paths):
        return sorted({node["amount"] for path in paths for node in path.nodes} - {None})

    edges = db.query("explain", id="a")
    assert sorted((it.source, it.target, amounts(it.paths)) for it in edges.itertuples()) == behind

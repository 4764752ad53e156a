import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import graphad_neo4j as ga
from graphad_neo4j.grammar import Grammar
from tests.explanation.planting import FIRST, parsed, with_schemes
from tests.grammar import graphs
from tests.grammar.graphs import covered, graph_of


@pytest.fixture(scope="module")
def analysed():
    graph = ga.payment_network(400).graph()
    return ga.analyze(graph, ["oddball", "edges", "flows", "grammar"])


def paid(edges):
    """The first payment is of 100 on 1 March, and each next one 10 less and a day later."""
    table = pd.DataFrame(edges, columns=["source", "target"]).map("n{}".format)
    table["amount"] = 100.0 - 10 * table.index
    table["at"] = pd.date_range("2024-03-01", periods=len(table))
    return Grammar().fit(ga.Graph.from_pandas(table, weight="amount", time="at")).result_


@pytest.mark.parametrize(
    ("edges", "node", "role", "sentence", "part"),
    [
        (
            graphs.fan_in(3), "n0", "collector",
            "A fan-in from 3 nodes into n0: 3 relationships of 80 to 100, 270 in all, "
            "from 2024-03-01 to 2024-03-03.",
            "n0 is the collector, with links from 3 nodes (270).",
        ),
        (
            graphs.scatter_gather(3), "n1", "intermediary",
            "A scatter-gather from n0 through 3 nodes to n4: 6 relationships of 50 to 100, with "
            "270 sent and 180 gathered, from 2024-03-01 to 2024-03-06.",
            "n1 is an intermediary, with links from 1 node (100) and to 1 node (70).",
        ),
        (
            graphs.chain(4), "n3", "receiver",
            "A chain of 4 nodes from n0 to n3: 3 relationships of 80 to 100, "
            "from 2024-03-01 to 2024-03-03.",
            "n3 is the receiver, with links from 1 node (80).",
        ),
        (
            graphs.cycle(3), "n0", "member",
            "A cycle of 3 nodes: 3 relationships of 80 to 100, from 2024-03-01 to 2024-03-03.",
            "n0 is a member, with links from 1 node (80) and to 1 node (100).",
        ),
    ],
)  # fmt: skip
def test_role_and_sentence(edges, node, role, sentence, part):
    explanation = paid(edges).explain(node)
    assert (explanation.role, explanation.sentence) == (role, sentence)
    assert part in str(explanation)


@pytest.mark.parametrize("direction", ["natural", "undirected"])
@pytest.mark.parametrize("shape", graphs.SHAPES)
def test_every_member_of_every_shape_is_explained_without_amounts(shape, direction):
    result = Grammar().fit(graph_of(shape(3), direction=direction)).result_
    for node in result.nodes.index:
        explanation = result.explain(node)
        assert explanation.sentence.startswith(f"A {explanation.rules[0].name} ")
        assert f"{node} is " in str(explanation)
        assert "nan" not in str(explanation)


def test_amounts_keep_their_cents_and_what_a_hub_passes_on_counts_once():
    rows = [(f"m{at}", "hub", 9999.99 - at) for at in range(20)] + [("hub", "out", 150_000)]
    table = pd.DataFrame(rows, columns=["source", "target", "amount"])
    explanation = Grammar().fit(ga.Graph.from_pandas(table, weight="amount")).result_.explain("m19")
    assert explanation.sentence == (
        "A fan-in from 20 nodes into hub: 21 relationships of 9,980.99 to 150,000, "
        "with 199,809.80 gathered."
    )
    rows = [line.split() for line in str(explanation).split("\n") if "->" in line]
    amounts = {row[0]: row[-1] for row in rows}
    assert len(amounts) == 12
    assert (amounts["m0"], amounts["m19"]) == ("9,999.99", "9,980.99")  # the lightest, but its own


def test_labels_that_taught_the_grammar_are_listed_but_are_no_evidence():
    graph, schemes = with_schemes(graphs.scatter_gather(4), 3)
    explanation = Grammar(held_out=0).fit(graph, schemes).result_.explain(FIRST)
    assert explanation.counts["confirmed"] == 2
    assert (explanation.lift, explanation.structural) == (None, None)
    assert "are no test of it" in explanation.conclusion


def test_other_instances_are_confirmed_clean_or_leads():
    graph, schemes = with_schemes(graphs.scatter_gather(4), 6)
    truth = pd.Series(graph.truth, graph.ids)
    truth[schemes[1]] = [1, 0, *[np.nan] * 4]
    truth[schemes[2]] = 0
    truth[schemes[3]] = [np.nan, *[0] * 5]
    truth[schemes[4]] = np.nan
    explanation = parsed(replace(graph, truth=truth.to_numpy()), schemes).explain(FIRST)
    assert explanation.counts == {"confirmed": 2, "clean": 1, "unreviewed": 2}
    assert sorted(explanation.confirmed.members) == [schemes[1], schemes[5]]
    assert list(explanation.clean.members) == [schemes[2]]
    assert sorted(explanation.leads.members) == [schemes[3], schemes[4]]


def test_the_nearest_common_rule_and_no_structural_explanation():
    chains = [(10 * i + u, 10 * i + v) for i in range(1, 61) for u, v in graphs.chain(3)]
    result = Grammar().fit(graph_of(graphs.cycle(3) + chains)).result_
    rare, common = result.explain(0), result.explain(10)
    assert rare.rules[0].nearest_rule_id == common.rules[0].id
    assert rare.rules[0].difference == (
        "At its smallest it is like 60 others (chain), plus one PAID link back."
    )
    assert rare.structural is None
    assert common.structural is False
    assert "no structural explanation" in str(common)


def test_zooming_out_and_in(analysed):
    node = analysed.nodes.index[analysed.nodes.rule_ids.map(len) > 1][0]
    inner, outer = analysed.explain(node), analysed.explain(node, up=1)
    assert outer.rules == inner.rules[1:]
    assert outer.subgraph_id == analysed.subgraphs.parent_id[inner.subgraph_id]
    assert set(outer.members) == covered(analysed, outer.subgraph_id)
    children = analysed.subgraphs[analysed.subgraphs.parent_id == outer.subgraph_id]
    listed = outer.children.set_index("subgraph_id")
    assert listed.rule_id.to_dict() == children.rule_id.to_dict()
    assert listed.members[inner.subgraph_id] == inner.members
    with pytest.raises(ga.InputError, match="can be 0 to"):
        analysed.explain(node, up=len(inner.rules))


def test_a_member_of_every_kind_of_rule_is_explained(analysed):
    names = analysed.rules.name[analysed.nodes.rule_id].set_axis(analysed.nodes.index)
    for node, name in names.drop_duplicates().items():
        for up in {0, len(analysed.nodes.rule_ids[node]) - 1}:
            text = str(analysed.explain(node, up))
            assert up or f"({name})" in text
            assert "nan" not in text.lower().split()


def test_an_unflagged_node_has_its_strongest_signals(analysed):
    nodes = analysed.nodes
    node = nodes.score[~nodes.flagged].idxmax()
    explanation = analysed.explain(node)
    assert explanation.signals
    assert "strongest signal" in str(explanation)
    for signal in explanation.signals:
        assert (nodes[f"{signal.method}_score"] >= signal.score).mean() <= signal.top_share
    assert "No detector" in str(analysed.explain(nodes.score.idxmin()))


def test_a_probability_is_shown_with_what_raises_it(analysed):
    explanation = analysed.explain(analysed.nodes.index[0])
    values = explanation.values | {"probability": 0.25, "probability_features": "age"}
    assert "probability is 0.25, raised by age." in str(replace(explanation, values=values))


def test_a_folder_gives_the_same_and_json_has_it_all(analysed, tmp_path):
    from click.testing import CliRunner

    from graphad_neo4j.cli.explain import command

    analysed.save(tmp_path / "out")
    node = analysed.cases.lead.iloc[0]
    explanation = analysed.explain(node)

    def printed(*flags):
        return CliRunner().invoke(command, [node, "--from", str(tmp_path / "out"), *flags]).stdout

    assert printed().strip() == str(explanation)
    assert printed("--monitor").strip() == explanation.rules[0].monitor
    document = json.loads(printed("--json"))
    assert document["roles"] == explanation.roles
    assert document["rules"][0]["support"] == explanation.rules[0].support

import numpy as np
import pytest

import graphad_neo4j as ga
from graphad_neo4j.grammar import Grammar, Shape
from graphad_neo4j.grammar.matching import Matcher
from graphad_neo4j.grammar.patterns import LONGEST, patterns_of
from tests.explanation import oracle
from tests.grammar.graphs import covered, cycle, fan_in, graph_of, near_clique, scatter_gather

DIRECTIONS = pytest.mark.parametrize("direction", ["natural", "undirected"])


def sets(table):
    found = [frozenset(members) for members in table.members]
    assert len(set(found)) == len(found)
    return set(found)


@DIRECTIONS
@pytest.mark.parametrize("seed", range(2))
def test_a_rule_of_fixed_size_matches_wherever_its_subgraph_has_a_copy(direction, seed):
    graph = oracle.random_graph(seed, nodes=70, links=110, direction=direction)
    result, network = Grammar().fit(graph).result_, oracle.simple(graph)
    rules = result.rules.dropna(subset="support")
    fixed = rules[~rules["shape"].str.contains('"many"|"segment"')]
    assert len(fixed) >= 2
    for rule_id, rule in fixed.head(6).iterrows():
        first = result.subgraphs.index[result.subgraphs.rule_id == rule_id][0]
        expected = oracle.matches(network, [network.subgraph(covered(result, first))])
        assert sets(result.matches(rule_id)) == expected
        assert (rule.support, rule.support_capped) == (len(expected), False)


@DIRECTIONS
@pytest.mark.parametrize("name", oracle.FOLDED)
def test_a_folded_rule_matches_in_another_graph(name, direction):
    instance, patterns, keys = oracle.FOLDED[name]
    learned = Grammar().fit(graph_of(instance, direction=direction)).result_
    [rule_id] = learned.rules.index
    graph = oracle.random_graph(7, nodes=20, links=34, direction=direction)
    patterns = [oracle.simple(graph_of(each, direction=direction)) for each in patterns]
    expected = oracle.matches(oracle.simple(graph), patterns, keys)
    assert expected
    assert sets(learned.matches(rule_id, graph)) == expected


@pytest.mark.parametrize("seed", range(6))
def test_every_subgraph_of_a_parse_holds_a_match_of_its_rule(seed):
    result = Grammar().fit(oracle.random_graph(seed, nodes=60, links=70)).result_
    for rule_id in result.rules.dropna(subset="support").index:
        found = sets(result.matches(rule_id))
        own = result.subgraphs.query(f"rule_id == @rule_id and strays == 0 and size <= {LONGEST}")
        for subgraph_id in own.index:
            members = covered(result, subgraph_id)
            assert any(match <= members for match in found)


def test_a_fan_is_one_match_whatever_its_size():
    result = Grammar().fit(graph_of(fan_in(3000))).result_
    assert result.rules[["support", "support_capped"]].to_numpy().tolist() == [[1, False]]


def test_a_long_cycle_is_counted_but_marked_as_a_lower_bound():
    result = Grammar().fit(graph_of(cycle(20))).result_
    assert result.rules[["support", "support_capped"]].to_numpy().tolist() == [[1, True]]


def test_a_hub_cannot_use_up_the_steps_of_the_others():
    [shape] = Grammar().fit(graph_of(scatter_gather(4))).result_.parse.shapes
    # The middle nodes of 0 all pay each other, so no three of them make a match.
    hub = [(0, v) for v in range(1, 200)] + [(u, v) for u in range(1, 200) for v in range(1, u)]
    hub += [(u, 200) for u in range(1, 200)]
    graph = graph_of(hub + [(1000 + u, 1000 + v) for u, v in scatter_gather(4)])
    centres = graph.ids.get_indexer([0, 1000])
    units = np.arange(graph.node_count, dtype=np.int32)[None]
    found = Matcher(graph).separate_matches(patterns_of(shape), centres, units, 10, 20_000)
    assert graph.ids[found.nodes[:, 0]].tolist() == [1000]
    assert not found.complete


def test_a_count_that_is_cut_short_says_so():
    pairs = graph_of([(2 * i, 2 * i + 1) for i in range(1500)])
    result = Grammar().fit(pairs).result_
    assert result.rules[["support", "support_capped"]].to_numpy().tolist() == [[1500, True]]
    assert "at least 1,500 matches" in str(result.explain(0))
    with pytest.warns(UserWarning, match="at the limit"):
        assert len(result.matches(result.rules.index[0], limit=10)) == 10
    assert Grammar(match_effort=0).fit(pairs).result_.rules.support.isna().all()


def test_rules_without_a_fixed_pattern_and_bad_requests_are_named():
    result = Grammar().fit(graph_of(near_clique(5))).result_
    [rule_id] = result.rules.index
    assert patterns_of(Shape.from_text(result.rules["shape"].iloc[0])) == ()
    with pytest.raises(ga.InputError, match="no fixed pattern"):
        result.matches(rule_id)
    with pytest.raises(ga.InputError, match="no rule 'r1-0'"):
        result.matches("r1-0")
    fans = Grammar().fit(graph_of(fan_in(4))).result_
    assert fans.matches(fans.rules.index[0], graph_of([(0, 1, "OWNS")])).empty
    with pytest.raises(ga.InputError, match="both be directed"):
        fans.matches(fans.rules.index[0], graph_of(fan_in(4), direction="undirected"))

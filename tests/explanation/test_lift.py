from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

from benchmarks.common import power_law_edges
from graphad_neo4j.grammar.evidence import with_evidence
from graphad_neo4j.grammar.lift import Lift, p_limit
from tests.explanation.planting import FIRST, parsed, with_schemes
from tests.grammar.graphs import clique, graph_of, scatter_gather


def rules_with(result, truth, trained=None):
    graph = replace(result.graph, truth=truth)
    tables = result.rules[["name"]], result.subgraphs[["rule_id"]]
    options = {"focused": np.arange(0), "trained": trained, "effort": 0.1}
    return with_evidence(graph, result.parse, *tables, **options)[0]


@pytest.fixture(scope="module")
def planted():
    return parsed(*with_schemes(scatter_gather(4), 12))


@pytest.mark.parametrize(("confirmed", "reviewed"), [(0, 9), (3, 10), (7, 7), (40, 300)])
def test_the_interval_and_the_p_value_are_scipys(confirmed, reviewed):
    lift = Lift.of(reviewed, confirmed, 0.1 * reviewed)
    interval = stats.binomtest(confirmed, reviewed).proportion_ci()
    assert [lift.low, lift.high] == pytest.approx([10 * each for each in interval])
    assert lift.p_value == pytest.approx(stats.binom.sf(confirmed - 1, reviewed, 0.1))


@pytest.mark.parametrize("seed", range(5))
def test_the_cut_is_benjamini_and_hochbergs(seed):
    counts = np.random.default_rng(seed).binomial(50, np.linspace(0.1, 0.3, 40))
    lifts = [Lift.of(50, count, 5) for count in counts]
    p_values = np.array([each.p_value for each in lifts])
    expected = stats.false_discovery_control(p_values) <= 0.05
    assert (p_values <= p_limit(lifts)).tolist() == expected.tolist()


def test_a_planted_shape_is_significant_and_its_own_subgraph_is_left_out(planted):
    rule = planted.rules.loc[planted.nodes.rule_id[FIRST]]
    assert (rule.support, rule.reviewed, rule.confirmed, rule.significant) == (12, 12, 12, True)
    assert 1 < rule.lift_low < rule.lift == pytest.approx(1 / rule.base_rate)
    for member in (FIRST, FIRST + 2):
        explanation = planted.explain(member)
        assert (explanation.lift.reviewed, explanation.lift.confirmed) == (11, 11)
        assert explanation.structural is True


def test_with_shuffled_labels_next_to_no_rule_is_significant(planted):
    random = np.random.default_rng(0)
    shuffles = [rules_with(planted, random.permutation(planted.graph.truth)) for _ in range(20)]
    assert all(rules.reviewed.gt(10).sum() > 10 for rules in shuffles)
    assert sum(rules.significant.any() for rules in shuffles) <= 2


def test_labels_that_follow_only_the_degree_make_no_rule_significant(planted):
    chance = np.where(planted.graph.undirected.degrees >= 4, 0.6, 0.02)
    truth = np.random.default_rng(0).random(len(chance)) < chance
    assert not rules_with(planted, truth.astype(float)).significant.any()


@pytest.mark.parametrize("degree", [3, 6, 12])
def test_nor_do_they_with_many_labels_and_a_step_between_powers_of_two(degree):
    graph = graph_of(power_law_edges(20_000, 40_000)[["source", "target"]].to_numpy().tolist())
    chance = np.where(graph.undirected.degrees >= degree, 0.6, 0.02)
    truth = np.random.default_rng(0).random(len(chance)) < chance
    rules = parsed(replace(graph, truth=truth.astype(float)), []).rules
    assert rules.reviewed.gt(100).sum() > 20
    assert not rules.significant.any()


def test_one_large_ring_is_one_piece_of_evidence():
    result = parsed(*with_schemes(clique(20), 1))
    rule = result.rules.loc[result.nodes.rule_id[FIRST]]
    assert (rule.reviewed, rule.confirmed, rule.significant) == (1, 1, False)
    assert result.explain(FIRST + 7).lift is None


def test_unlabelled_is_not_clean_and_training_labels_are_no_evidence(planted):
    rule_id, truth = planted.nodes.rule_id[FIRST], planted.graph.truth
    first_four = (planted.graph.ids >= FIRST) & (planted.graph.ids < FIRST + 400)
    unknown = rules_with(planted, np.where(first_four, np.nan, truth)).loc[rule_id]
    trained = rules_with(planted, truth, first_four).loc[rule_id]
    assert (unknown.reviewed, unknown.confirmed) == (trained.reviewed, trained.confirmed) == (8, 8)
    only_anomalies = rules_with(planted, np.where(truth == 1, 1, np.nan))
    assert not only_anomalies.significant.any()
    assert rules_with(planted, np.full(len(truth), np.nan)).lift.isna().all()

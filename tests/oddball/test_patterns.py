"""Planted patterns come first and are named; graphs with nothing planted stay quiet."""

from functools import cache
from itertools import product

import numpy as np
import pandas as pd
import pytest

from tests.oddball.graphs import SHAPES, WEIGHTS, background, flagged, planted, scored

BACKGROUNDS = ["Erdős–Rényi", "power law", "Barabási–Albert", "Holme–Kim"]
SIZES = {"star": 100, "clique": 12, "heavy_vicinity": 50, "dominant_link": 5000}
shared_background = cache(background)


def assert_on_top(result, truth):
    top = result.nodes.nlargest(len(truth), "oddball_score")
    assert top.oddball_pattern.to_dict() == truth
    assert set(truth) <= set(flagged(result).index)


@pytest.mark.parametrize("pattern", SIZES)
@pytest.mark.parametrize("weights", ["uniform", "log-normal"])
@pytest.mark.parametrize("shape", BACKGROUNDS)
def test_one_planted_pattern(shape, weights, pattern):
    edges = shared_background(shape, weights, 1500, seed=0)
    edges, odd = planted(edges, weights, pattern, SIZES[pattern], seed=0)
    assert_on_top(scored(edges), dict.fromkeys(odd, pattern))


@pytest.mark.parametrize("shape", BACKGROUNDS)
@pytest.mark.parametrize("pattern", ["star", "clique"])
def test_without_weights_or_direction(shape, pattern):
    edges, odd = planted(background(shape, "none", 1500, 1), "none", pattern, SIZES[pattern], 1)
    assert_on_top(scored(edges, direction="undirected"), dict.fromkeys(odd, pattern))


@pytest.mark.parametrize("shape", BACKGROUNDS)
def test_many_patterns_do_not_hide_each_other(shape):
    edges, truth = background(shape, "log-normal", 4000, seed=2), {}
    for seed, pattern in enumerate([*SIZES] * 3):
        edges, odd = planted(edges, "log-normal", pattern, SIZES[pattern], seed, avoid=truth)
        truth |= dict.fromkeys(odd, pattern)
    nodes = scored(edges).nodes
    assert nodes.oddball_pattern[list(truth)].to_dict() == truth
    assert set(truth) <= set(nodes.oddball_score.nlargest(len(truth) + 5).index)


@pytest.mark.slow
@pytest.mark.parametrize("pattern", SIZES)
def test_many_seeds(pattern):
    """Pareto weights bring huge links of their own, which may rightly rank higher."""
    first = []
    for shape, weights, seed in product(BACKGROUNDS, ["uniform", "log-normal", "Pareto"], range(5)):
        edges = shared_background(shape, weights, 2000, 100 + seed)
        edges, odd = planted(edges, weights, pattern, SIZES[pattern], seed)
        nodes = scored(edges).nodes
        assert (nodes.oddball_pattern[odd] == pattern).all()
        first.append(set(nodes.oddball_score.nlargest(len(odd)).index) == set(odd))
    assert np.mean(first) >= 0.9


def false_alarms(sizes, seeds):
    cases = enumerate(product(SHAPES, WEIGHTS, sizes, range(seeds)))
    return [len(flagged(scored(background(*case[:3], seed)))) for seed, case in cases]


def test_next_to_nothing_is_flagged_without_planting():
    assert np.mean(false_alarms([600], 1)) <= 0.1


@pytest.mark.slow
def test_false_alarms_at_all_sizes():
    alarms = false_alarms([40, 300, 2000, 10_000], 2)
    assert np.mean(alarms) <= 0.1
    assert max(alarms) <= 4


def test_the_unit_of_weight_changes_nothing():
    edges, _ = planted(background("Holme–Kim", "Pareto", 800, 3), "Pareto", "heavy_vicinity", 50, 3)
    euros, cents = scored(edges).nodes, scored(edges.assign(weight=edges.weight * 100)).nodes
    np.testing.assert_allclose(cents.oddball_score, euros.oddball_score, atol=1e-3)
    np.testing.assert_allclose(cents.expected_weight, 100 * euros.expected_weight, rtol=1e-4)
    pd.testing.assert_series_equal(cents.oddball_pattern, euros.oddball_pattern)


def test_one_extreme_link_does_not_squash_the_rest():
    edges, ring = planted(background("power law", "uniform", 1000, 4), "uniform", "clique", 10, 4)
    extreme, _ = planted(edges, "uniform", "dominant_link", 1e300, 5, avoid=ring)
    before, after = (scored(each).nodes.oddball_score for each in (edges, extreme))
    assert np.isfinite(after).all()
    np.testing.assert_allclose(after[ring], before[ring], rtol=0.1)

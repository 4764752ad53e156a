"""Types that are unusual between their labels."""

from collections import Counter

import numpy as np

from graphad_neo4j.arrays import Floats

Census = dict[tuple[str, str, str], int]
"""The number of relationships by type, source label and target label."""

_COMMON_SHARE = 0.1


def judge_kinds(census: Census, usual: Census) -> Floats:
    """−ln of the chance of a relationship of each kind in `census`, given the `usual` counts."""
    counts = census | usual
    of_type: Counter[str] = Counter()
    of_labels: Counter[tuple[str, ...]] = Counter()
    for name, count in counts.items():
        of_type[name[0]] += count
        of_labels[name[1:]] += count
    sizes = np.array([*counts.values()], float)
    # A rare type between rare labels has nothing to be an exception to.
    shares = sizes / [max(of_type[name[0]], of_labels[name[1:]]) for name in counts]
    order = np.argsort(shares)
    as_rare = np.cumsum(sizes[order])[np.searchsorted(shares[order], shares, "right") - 1]
    # If k kinds split a graph at random, a kind's share is below s with a chance under ks.
    chance = as_rare / sizes.sum() * np.minimum(len(counts) * shares, 1)
    surprises: Floats = np.where(shares < _COMMON_SHARE, -np.log(chance), 0)
    return surprises[: len(census)]

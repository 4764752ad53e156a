"""Quick keys of many groups' induced subgraphs, for training, which counts rules by the million.

A key is a hash after colour refinement. Isomorphic groups always share it. Others do so only where
refinement cannot tell them apart, as with regular graphs; stored rules use the exact form.
"""

from graphad_neo4j.arrays import Ints
from graphad_neo4j.grammar.flat import Hashes, mix, sums
from graphad_neo4j.grammar.level import Links

_REFINEMENTS = 3


def rule_keys(inner: Links, colors: Hashes, group: Ints) -> tuple[Hashes, Hashes]:
    """Per vertex, the key of its group, and of its role there. `inner` stay inside the groups."""
    low, high, from_low, from_high = inner
    count = len(colors)
    for _ in range(_REFINEMENTS):
        seen = sums(low, mix(from_low + colors[high]), count)
        colors = mix(colors + seen + sums(high, mix(from_high + colors[low]), count))
    rule = mix(sums(group, colors, count))[group]
    return rule, mix(rule + colors)

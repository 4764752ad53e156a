"""Finding the cases that share a member with another, at no cost quadratic in a hub's cases."""

from collections import defaultdict
from collections.abc import Hashable, Iterable

_CROWDED = 64
"""A node in more cases than this is no use in telling which of them is meant."""


class Shelf:
    def __init__(self, groups: Iterable[Iterable[Hashable]]) -> None:
        self.places: dict[Hashable, list[int]] = defaultdict(list)
        for place, members in enumerate(groups):
            for member in members:
                self.places[member].append(place)

    def near(self, members: Iterable[Hashable]) -> list[int]:
        """The places of the groups that share a member with these, in order."""
        lists = [self.places.get(member, []) for member in members]
        telling = [each for each in lists if len(each) <= _CROWDED] or sorted(lists, key=_rarity)[
            :1
        ]
        return sorted(set().union(*telling))


def _rarity(places: list[int]) -> tuple[int, list[int]]:
    return len(places), places

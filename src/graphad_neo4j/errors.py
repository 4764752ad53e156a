"""The errors that graphad raises on purpose. Each message names the cause and what to do."""

from collections.abc import Iterable
from difflib import get_close_matches

_MOST_CHOICES_LISTED = 12


class GraphadError(Exception):
    """Base of every error that graphad raises on purpose."""


class InputError(GraphadError, ValueError):
    """The data, a file or an option cannot be used as given."""


class TooLargeError(GraphadError):
    """The job was refused beforehand, because it would not fit in memory or time."""


class DatabaseError(GraphadError):
    """Neo4j could not be reached, or refused what was asked."""


class ConflictError(GraphadError):
    """Going on would overwrite something that belongs to someone else."""


def suggestion(name: str, choices: Iterable[object]) -> str:
    """A closing sentence for "no such name" messages: the nearest choice, or else a list."""
    names = sorted(map(str, choices))
    by_folded = {choice.casefold(): choice for choice in names}
    if nearest := get_close_matches(name.casefold(), by_folded, n=1):
        return f"Did you mean {by_folded[nearest[0]]}?"
    if not names:
        return "There are none."
    rest = ", ..." if len(names) > _MOST_CHOICES_LISTED else ""
    return f"Choose from: {', '.join(names[:_MOST_CHOICES_LISTED])}{rest}."

"""Numbers and names as they stand in sentences."""

import re
from collections.abc import Sequence
from datetime import datetime

_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def amount(value: float) -> str:
    """A quantity as people write it: 48,000 or 12.5 or 0.0031."""
    return f"{value:,.0f}" if 100 <= abs(value) < 1e15 else f"{value:.3g}"


def moment(time: datetime | float) -> str:
    """`2024-03-01 14:05`, or `2024-03-01` at midnight, or `at 17` where times are numbers."""
    if isinstance(time, datetime):
        return f"{time:%Y-%m-%d %H:%M}".removesuffix(" 00:00")
    return f"at {time:.15g}"


def counted(count: float, singular: str, plural: str | None = None) -> str:
    """`1 node`, `1,200 nodes`."""
    return f"{count:,.0f} {singular if count == 1 else plural or singular + 's'}"


def listed(words: Sequence[str], conjunction: str = "and") -> str:
    """`a, b and c`."""
    if len(words) < 2:
        return "".join(words)
    return f"{', '.join(words[:-1])} {conjunction} {words[-1]}"


def abridged(words: Sequence[object], most: int) -> str:
    """`a, b, c and 12 more`."""
    shown = [str(word) for word in words[:most]]
    return listed([*shown, f"{len(words) - most:,} more"] if len(words) > most else shown)


def printable(text: object) -> str:
    """Users' text with its control characters spelled out, so that none acts on a terminal."""
    return _CONTROL.sub(lambda match: match[0].encode("unicode_escape").decode(), str(text))

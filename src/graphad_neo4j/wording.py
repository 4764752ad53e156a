"""Numbers and names as they stand in sentences."""

from collections.abc import Sequence


def amount(value: float) -> str:
    """A quantity as people write it: 48,000 or 12.5 or 0.0031."""
    return f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"


def counted(count: float, singular: str, plural: str | None = None) -> str:
    """`1 node`, `1,200 nodes`."""
    return f"{count:,.0f} {singular if count == 1 else plural or singular + 's'}"


def listed(words: Sequence[str], conjunction: str = "and") -> str:
    """`a, b and c`."""
    if len(words) < 2:
        return "".join(words)
    return f"{', '.join(words[:-1])} {conjunction} {words[-1]}"

"""Users' names and text as they are written in Cypher."""

from collections.abc import Iterable

# Cypher decodes \uXXXX before it parses, even inside quotes, so no backslash may stand bare.
_BACKSLASH = "\\u005C"


def name(text: str) -> str:
    """A label, type or property name, whatever characters it holds."""
    return "`" + text.replace("\\", _BACKSLASH).replace("`", "``") + "`"


def literal(text: str) -> str:
    return "'" + text.replace("\\", 2 * _BACKSLASH).replace("'", "\\'") + "'"


def any_of(names: Iterable[str]) -> str:
    """`:A|B` for a pattern. With no names, or a nameless kind among them, anything matches."""
    names = list(names)
    return ":" + "|".join(map(name, names)) if names and all(names) else ""

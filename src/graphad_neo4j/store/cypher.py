"""Putting names into Cypher text. Values go in as parameters wherever Cypher allows."""

import re
from collections.abc import Iterable

RUN, RULE, CASE = "GraphadRun", "GraphadRule", "GraphadCase"
COVERS, INSTANCE_OF = "GRAPHAD_COVERS", "GRAPHAD_INSTANCE_OF"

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


def has_any(variable: str, properties: Iterable[str]) -> str:
    """A condition: one of these properties is set."""
    tests = [f"{variable}.{name(each)} IS NOT NULL" for each in properties]
    return f"({' OR '.join(tests) or 'false'})"


def where(*conditions: str) -> str:
    kept = [condition for condition in conditions if condition]
    return f"WHERE {' AND '.join(kept)}" if kept else ""


def property_name(prefix: str, column: str) -> str:
    """`oddball_score` is stored as `graphadOddballScore`."""
    return prefix + camel_case("_" + column)


def camel_case(column: str) -> str:
    return re.sub(r"_(\w)", lambda match: match[1].upper(), column)


def is_tool_label(label: str) -> bool:
    """graphad's and Bloom's own nodes are never input."""
    return label in (RUN, RULE, CASE) or label.startswith("_Bloom_")


def is_tool_type(relationship_type: str) -> bool:
    return relationship_type in (COVERS, INSTANCE_OF) or relationship_type.startswith("_Bloom_")

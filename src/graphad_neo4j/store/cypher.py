"""Putting names into Cypher text. Values go in as parameters wherever Cypher allows."""

import re
from collections.abc import Iterable

from graphad_neo4j.cypher_names import any_of as any_of
from graphad_neo4j.cypher_names import literal as literal
from graphad_neo4j.cypher_names import name as name

RUN, RULE, CASE = "GraphadRun", "GraphadRule", "GraphadCase"
COVERS, INSTANCE_OF = "GRAPHAD_COVERS", "GRAPHAD_INSTANCE_OF"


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

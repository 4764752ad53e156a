"""Finding the columns that a selection names, however a file's header spells them."""

import re
import unicodedata
from collections.abc import Iterable
from pathlib import Path

from graphad_neo4j.errors import InputError, suggestion
from graphad_neo4j.graph.selection import TableSelection


def edge_columns(selection: TableSelection) -> list[str]:
    names = (selection.source, selection.target, selection.type, selection.weight, selection.time)
    return [name for name in names if name]


def node_columns(selection: TableSelection) -> list[str]:
    names = (selection.id, selection.label, selection.truth, *selection.features)
    return [name for name in names if name]


def renamed(
    selection: TableSelection, edge: dict[str, str], node: dict[str, str]
) -> TableSelection:
    """The same selection, with other names for the columns of the edge and the node table."""
    options = selection.model_dump()
    changes: dict[str, object] = {"features": [node.get(name, name) for name in selection.features]}
    for names, roles in ((edge, "source target type weight time"), (node, "id label truth")):
        changes |= {role: names.get(options[role], options[role]) for role in roles.split()}
    return selection.model_copy(update=changes)


def folded(name: str) -> str:
    """What `is_fraud`, `isFraud` and `Is Fraud ` have in common."""
    return re.sub(r"[\s_-]", "", unicodedata.normalize("NFKC", name).casefold())


def real_name(name: str, columns: Iterable[str], path: Path) -> str:
    columns = list(columns)
    if name in columns:
        return name
    alike = [column for column in columns if folded(column) == folded(name)]
    if len(alike) == 1:
        return alike[0]
    if alike:
        raise InputError(f"'{name}' may mean '{alike[0]}' or '{alike[1]}' in {path}. Name one.")
    hint = f" Name the {name} column with --{name} ({name}=)."
    raise InputError(
        f"No column '{name}' in the header of {path}. {suggestion(name, columns)}"
        + (hint if name in ("source", "target", "id") else "")
    )

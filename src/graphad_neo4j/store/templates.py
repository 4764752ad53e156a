"""The packaged Cypher templates, and filling them in for a stored run.

A template is valid as it stands, for any label and the default prefix. Filling in replaces:
property names that start with `graphad`, the text `'graphad'`, `/*labels*/`, `elementId(x)`,
and the lines from `// <find>` or `// <edges>` to their closing tag.
"""

from __future__ import annotations

import json
import re
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from graphad_neo4j.errors import InputError, suggestion
from graphad_neo4j.result import ranking_column
from graphad_neo4j.store.connection import Connection
from graphad_neo4j.store.cypher import any_of, literal, property_name
from graphad_neo4j.store.runs import DEFAULT_PREFIX, Ledger
from graphad_neo4j.store.user_query import vet

_PARAMETER = re.compile(r"^// \$(\w+)(?: = (.+?))?: (.+)$", re.M)
_SLOT = re.compile(
    r"// <(?P<region>\w+)>.*?// </(?P=region)>|(?P<labels>/\*labels\*/)|elementId\((?P<node>\w+)\)"
    rf"|(?P<prefix>'{DEFAULT_PREFIX}')|\b{DEFAULT_PREFIX}(?P<property>[A-Z]\w*)|\$(?P<parameter>\w+)",
    re.S,
)
_OWN_PARAMETER = "graphad_"
"""Keeps a template's parameters apart from those of the user's projection query."""


@dataclass(frozen=True)
class Template:
    name: str
    text: str

    @property
    def purpose(self) -> str:
        return self.text.splitlines()[0].removeprefix("// ")

    @property
    def parameters(self) -> dict[str, Any]:
        """Defaults by name; None where there is none."""
        return {
            name: json.loads(default or "null")
            for name, default, _ in _PARAMETER.findall(self.text)
        }

    def arguments(self, given: dict[str, Any]) -> dict[str, Any]:
        """`given`, checked and with the defaults."""
        declared = self.parameters
        for name, value in given.items():
            if name not in declared:
                raise InputError(
                    f"Template {self.name} has no parameter '{name}'. {suggestion(name, declared)}"
                )
            if isinstance(declared[name], int) and not str(value).isdecimal():
                raise InputError(f"Parameter '{name}' must be a whole number, not {value!r}.")
        for name, default in declared.items():
            if default is None and name not in given:
                raise InputError(
                    f"Template {self.name} needs a parameter: -p {name}=... ({name}=)."
                )
        return {
            name: int(given.get(name, default)) if isinstance(default, int) else str(given[name])
            for name, default in declared.items()
        }

    def filled(self, ledger: Ledger, parameter_prefix: str = "") -> str:
        provenance, prefix = ledger.provenance(), ledger.prefix
        ranking = property_name(prefix, ranking_column(ledger.columns()) or "score")

        def fill(slot: re.Match[str]) -> str:
            match slot.lastgroup:
                case "region" if slot["region"] == "find":
                    return provenance.naming.find(f"${parameter_prefix}id")
                case "region":
                    return provenance.edges_within(property_name(prefix, "subgraph_id"))
                case "labels":
                    return any_of(provenance.labels)
                case "node":
                    return provenance.naming.id_of(slot["node"])
                case "prefix":
                    return literal(prefix)
                case "property":
                    return ranking if slot["property"] == "Score" else prefix + slot["property"]
            return f"${parameter_prefix}{slot['parameter']}"

        preamble = provenance.query.preamble if provenance.query else ""
        return preamble + _SLOT.sub(fill, self.text)

    def run(self, connection: Connection, ledger: Ledger, given: dict[str, Any]) -> pd.DataFrame:
        provenance = ledger.provenance()
        statement = self.filled(ledger, _OWN_PARAMETER)
        own = {_OWN_PARAMETER + name: value for name, value in self.arguments(given).items()}
        parameters = {**provenance.parameters, **own}
        if provenance.query:  # its text comes from the database, where others may have changed it
            vet(connection, statement, parameters)
        rows = connection.read(statement, parameters)
        columns = list(rows[0]) if rows else connection.plan(statement, parameters).columns
        # Column by column and as objects, or pandas would take nodes and paths apart.
        return pd.DataFrame(
            {
                column: pd.Series(np.fromiter((row[column] for row in rows), object, len(rows)))
                for column in columns
            }
        ).infer_objects()


@cache
def templates() -> dict[str, Template]:
    folder = Path(str(files("graphad_neo4j"))) / "cypher"
    return {
        file.stem: Template(file.stem, file.read_text("utf-8").strip())
        for file in sorted(folder.glob("*.cypher"))
    }


def template(name: str) -> Template:
    if name not in templates():
        raise InputError(f"No template '{name}'. {suggestion(name, templates())}")
    return templates()[name]

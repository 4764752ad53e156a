"""The Cypher templates in `cypher/`, and what their headers declare.

// The purpose, in one line.
// Writes.                                  if it changes the database
// $name (a|b) = "a": a description         the choices and the default are optional
// Phrase: Words with $name {"other": 1}    for Bloom and Browser; the JSON fixes parameters
// Action: Words                            for the nodes that are selected in Bloom
"""

from __future__ import annotations

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from itertools import takewhile
from pathlib import Path
from typing import Any, Self

from graphad_neo4j.errors import InputError, suggestion
from graphad_neo4j.wording import listed

_PARAMETER = re.compile(r"^// \$(\w+)(?: \((.+?)\))?(?: = (.+?))?: (.+)$", re.M)
_SHORTCUT = re.compile(r"^// (Phrase|Action): (.+?)(?: (\{.*\}))?$", re.M)
_LARGEST_NUMBER = 2**31 - 1


@dataclass(frozen=True)
class Parameter:
    name: str
    choices: tuple[str, ...]
    default: int | str | None
    """None if it must be given. A whole number makes it take whole numbers; others take text."""
    description: str

    @property
    def subject(self) -> str:
        """What its value names: a node, case, rule, subgraph, label, method and so on."""
        named = re.match(r"the (\w+)'s id", self.description)
        return named[1] if named else self.name

    def checked(self, value: object) -> int | str:
        text = str(value)
        if self.choices and text not in self.choices:
            raise InputError(
                f"Parameter '{self.name}' must be {listed(self.choices, 'or')}, not {value!r}."
            )
        if not isinstance(self.default, int):
            return text
        if not text.isdecimal():
            raise InputError(f"Parameter '{self.name}' must be a whole number, not {value!r}.")
        return int(min(float(text), _LARGEST_NUMBER))


@dataclass(frozen=True)
class Shortcut:
    """A way to call a template by name in Bloom or Browser."""

    words: str
    fixed: dict[str, Any]


@dataclass(frozen=True)
class Template:
    name: str
    header: str
    body: str
    parameters: dict[str, Parameter]
    phrases: list[Shortcut]
    actions: list[Shortcut]

    @classmethod
    def parse(cls, name: str, text: str) -> Self:
        lines = text.strip().splitlines()
        top = list(takewhile(lambda line: line.startswith("//"), lines))
        header = "\n".join(top)
        parameters = {
            each: Parameter(
                each, tuple(re.findall(r"\w+", choices)), json.loads(default or "null"), meaning
            )
            for each, choices, default, meaning in _PARAMETER.findall(header)
        }
        shortcuts: dict[str, list[Shortcut]] = {"Phrase": [], "Action": []}
        for kind, words, fixed in _SHORTCUT.findall(header):
            shortcuts[kind].append(Shortcut(words, json.loads(fixed or "{}")))
        return cls(name, header, "\n".join(lines[len(top) :]), parameters, *shortcuts.values())

    @property
    def text(self) -> str:
        return f"{self.header}\n{self.body}"

    @property
    def purpose(self) -> str:
        return self.header.splitlines()[0].removeprefix("// ")

    @property
    def writes(self) -> bool:
        return "\n// Writes" in self.header

    @property
    def needs_rules(self) -> bool:
        return ":GraphadRule" in self.body

    @property
    def drawn(self) -> str | None:
        """The column that Bloom and Browser can draw, if any: `paths` or `node`."""
        returned = self.body.rpartition("RETURN")[2]
        found = re.search(r"(?:,|AS)\s+(paths|node)\s*(?:ORDER|$)", returned)
        return found[1] if found else None

    def arguments(self, given: Mapping[str, Any]) -> dict[str, Any]:
        """`given`, checked and with the defaults."""
        for name in given.keys() - self.parameters:
            raise InputError(
                f"Template {self.name} has no parameter '{name}'. "
                f"{suggestion(name, self.parameters)}"
            )
        arguments = {}
        for name, parameter in self.parameters.items():
            value = parameter.default if given.get(name) is None else given[name]
            blank = self.writes and parameter.default is None and not str(value).strip()
            if value is None or blank:
                raise InputError(
                    f"Template {self.name} needs a parameter: -p {name}=... ({name}=)."
                )
            arguments[name] = parameter.checked(value)
        return arguments


@cache
def templates() -> dict[str, Template]:
    folder = Path(str(files("graphad_neo4j"))) / "cypher"
    return {
        file.stem: Template.parse(file.stem, file.read_text("utf-8"))
        for file in sorted(folder.glob("*.cypher"))
    }


def template(name: str) -> Template:
    if name not in templates():
        raise InputError(f"No template '{name}'. {suggestion(name, templates())}")
    return templates()[name]

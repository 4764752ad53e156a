"""The Cypher templates in `cypher/`, and the parameters that their headers declare."""

from __future__ import annotations

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import Any

from graphad_neo4j.errors import InputError, suggestion

_PARAMETER = re.compile(r"^// \$(\w+)(?: = (.+?))?: (.+)$", re.M)
_LARGEST_NUMBER = 2**31 - 1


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

    def arguments(self, given: Mapping[str, Any]) -> dict[str, Any]:
        """`given`, checked and with the defaults. All are whole numbers or text."""
        declared = self.parameters
        for name in given.keys() - declared:
            raise InputError(
                f"Template {self.name} has no parameter '{name}'. {suggestion(name, declared)}"
            )
        arguments: dict[str, Any] = {}
        for name, default in declared.items():
            value = default if given.get(name) is None else given[name]
            if value is None:
                raise InputError(
                    f"Template {self.name} needs a parameter: -p {name}=... ({name}=)."
                )
            if not isinstance(default, int):
                arguments[name] = str(value)
            elif str(value).isdecimal():
                arguments[name] = min(int(value), _LARGEST_NUMBER)
            else:
                raise InputError(f"Parameter '{name}' must be a whole number, not {value!r}.")
        return arguments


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

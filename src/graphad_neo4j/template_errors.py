"""What a template's caller is told, in the same words from a database and from a folder."""

from collections.abc import Iterable

from graphad_neo4j.errors import InputError, suggestion

_LISTED_BY = {"case": "cases", "rule": "rules", "subgraph": "top"}


def no_such(subject: str, value: str) -> InputError:
    return InputError(f"No {subject} {value!r}. The template '{_LISTED_BY[subject]}' lists some.")


def no_rules() -> InputError:
    return InputError("There are no rules: the grammar was not among the methods.")


def check_name(subject: str, name: str, known: Iterable[str]) -> None:
    if name not in (known := list(known)):
        raise InputError(f"No {subject} {name} in these results. {suggestion(name, known)}")


def check_method(name: str, columns: Iterable[str]) -> None:
    check_name("method", name, methods_among(columns))


def methods_among(columns: Iterable[str]) -> list[str]:
    return [each.removesuffix("_score") for each in columns if each.endswith("_score")]

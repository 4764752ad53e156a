"""Finding the real paths behind an edge of a Cypher projection, by the query's own patterns.

The query's opening MATCH clauses are run again from the edge's two ends. The text is only cut
here, never understood: the server's planner says whether the pieces make a query.
"""

import re
from collections.abc import Mapping
from datetime import date, datetime
from typing import Any

from graphad_neo4j.store.connection import Connection, StatementError
from graphad_neo4j.store.cypher import literal, name, where
from graphad_neo4j.store.user_query import UserQuery

MOST_ROUTES = 100
ROW = "graphad_row"
"""A map of the edge's source, target, via, weight and time, as the query returned them."""

_COMMENT_OR_TEXT = re.compile(
    r"(?P<comment>//[^\n]*|/\*.*?\*/)|'(?:\\.|[^'\\])*'|\"(?:\\.|[^\"\\])*\"|`[^`]*`"
    r"|\b(?:STARTS|ENDS)\s+WITH\b",
    re.S | re.I,
)
_WORD_START = r"(?<![\w.:$])"
_AFTER_MATCHES = re.compile(rf"{_WORD_START}(?:WITH|UNWIND|CALL|RETURN)\b", re.I)
_RETURN = re.compile(
    rf"{_WORD_START}RETURN\b(?:\s+DISTINCT\b)?(.*?)(?={_WORD_START}(?:ORDER|SKIP|LIMIT|UNION)\b|\Z)",
    re.S | re.I,
)
_PATTERN_START = re.compile(rf"(?:{_WORD_START}MATCH\b|,)(?:\s*(\w+)\s*=)?", re.I)
_ALIASED = re.compile(r"\s*([^,]+?)\s+AS\s+(\w+)", re.I)
_PARAMETER = re.compile(rf"\$(?P<name>\w+|`[^`]+`)|{_COMMENT_OR_TEXT.pattern}", re.S | re.I)


def with_values(text: str, parameters: Mapping[str, Any]) -> str:
    """A query with the values of these parameters written into it."""

    def value(found: re.Match[str]) -> str:
        named = (found["name"] or "").strip("`")
        return spelled(parameters[named]) if named in parameters else found[0]

    return _PARAMETER.sub(value, text)


def spelled(value: Any) -> str:
    """A parameter's value as a Cypher expression."""
    match value:
        case str():
            return literal(value)
        case datetime():
            return f"{'' if value.tzinfo else 'local'}datetime('{value.isoformat()}')"
        case date():
            return f"date('{value.isoformat()}')"
        case list():
            return f"[{', '.join(map(spelled, value))}]"
        case dict():
            return f"{{{', '.join(f'{name(key)}: {spelled(it)}' for key, it in value.items())}}}"
        case None:
            return "null"
    return f"({value})" if value < 0 else str(value).lower()


def tracer_for(connection: Connection, query: UserQuery, parameters: dict[str, Any]) -> str | None:
    """A subquery from ROW to `paths`. None unless the opening MATCH clauses bind both ends."""
    text = query.text.removeprefix(query.preamble.rstrip())
    outline = _outline(text)
    returns, rest = list(_RETURN.finditer(outline)), _AFTER_MATCHES.search(outline)
    if len(returns) != 1 or rest is None:
        return None
    returned = {
        name(text[slice(*each.span(2))].strip("`")): text[slice(*each.span(1))]
        for each in _ALIASED.finditer(outline, *returns[0].span(1))
    }
    source, target = (returned.get(name(end), end) for end in ("source", "target"))
    matches, paths = _with_named_paths(text, outline[: rest.start()])
    between = text[rest.start() : returns[0].start()]
    for end in map(re.escape, (source, target)):
        if not re.search(rf"\(\s*{end}(?!\w)", matches) or re.search(
            rf"(?i:AS)\s+{end}\b", between
        ):
            return None

    def tracer(conditions: list[str]) -> str:
        return (
            f"CALL ({ROW}) {{ WITH {ROW}.source AS {source}, {ROW}.target AS {target}\n{matches}\n"
            f"WITH * {where(*conditions)} WITH * LIMIT {MOST_ROUTES} "
            f"UNWIND [{', '.join(paths)}] AS graphad_path "
            "RETURN collect(DISTINCT graphad_path) AS paths }"
        )

    def is_valid(conditions: list[str]) -> bool:
        statement = f"{query.preamble}WITH ${ROW} AS {ROW} {tracer(conditions)} RETURN paths"
        try:
            connection.plan(statement, {**parameters, ROW: {}})
        except StatementError:
            return False
        return True

    # These tell parallel edges apart. A sum is not valid here: all of its parts are behind it.
    conditions: list[str] = []
    for part, column in {"via": name("via"), "weight": query.weight, "time": query.time}.items():
        if expression := returned.get(column or "", "via" * (part == query.via)):
            same = f"coalesce(({expression}\n) = {ROW}.{part}, {ROW}.{part} IS NULL)"
            conditions += [same] * is_valid([*conditions, same])
    return tracer(conditions) if conditions or is_valid([]) else None


def _outline(text: str) -> str:
    """As long as `text`, but with comments, quoted text and the inside of brackets blanked."""
    plain = _COMMENT_OR_TEXT.sub(lambda it: (" " if it["comment"] else "_") * len(it[0]), text)
    depth, kept = 0, []
    for character in plain:
        depth -= character in ")]}"
        kept.append("_" if depth else character)
        depth += character in "([{"
    return "".join(kept)


def _with_named_paths(text: str, outline: str) -> tuple[str, list[str]]:
    """As much of `text` as is outlined, with a variable for each pattern, and those variables."""
    text, paths = text[: len(outline)], []
    for start in reversed(list(_PATTERN_START.finditer(outline))):
        if start[1]:
            paths.append(text[slice(*start.span(1))])
        else:
            paths.append(f"graphad_path{len(paths)}")
            text = f"{text[: start.end()]} {paths[-1]} = {text[start.end() :]}"
    return text, paths[::-1]

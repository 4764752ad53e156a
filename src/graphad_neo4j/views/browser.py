"""Saved queries and a style sheet for Neo4j Browser."""

import csv
import io
import re
import uuid
import zipfile

from graphad_neo4j.views.workbench import PLAIN, Query, Workbench

_NAMESPACE = uuid.UUID("b1f4a7d2-3c58-4e06-8d19-7a2e5c9f0b63")


def browser_files(bench: Workbench) -> dict[str, bytes]:
    """The contents by file name. The newer Browser imports the CSV, and the classic one the ZIP."""
    return {
        f"{bench.prefix}-queries.csv": _query_table(bench).encode(),
        f"{bench.prefix}-queries.zip": _query_archive(bench),
        f"{bench.prefix}-style.grass": _style_sheet(bench).encode(),
    }


def _script(query: Query) -> str:
    """The classic Browser names a saved query by its first comment."""
    asked = (f"// ${each.name}: {each.description}" for each in query.parameters)
    return "\n".join([f"// {query.words}", f"// {query.purpose}", *asked, query.cypher])


def _query_table(bench: Workbench) -> str:
    def id_of(words: str) -> str:
        return str(uuid.uuid5(_NAMESPACE, f"{bench.prefix} {words}"))

    rows = [
        ("name", "description", "query", "id", "parentId", "isFolder", "isProtected"),
        (bench.prefix, "", "", id_of(""), "", "true", "false"),
        *(
            (it.words, it.purpose, _script(it), id_of(it.words), id_of(""), "false", "false")
            for it in bench.saved
        ),
    ]
    csv.writer(text := io.StringIO()).writerows(rows)
    return text.getvalue()


def _query_archive(bench: Workbench) -> bytes:
    with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
        for query in bench.saved:
            stem = re.sub(r"\W+", "-", query.words.lower())
            archive.writestr(f"{bench.prefix}/{stem}.cypher", _script(query))
    return content.getvalue()


def _style_sheet(bench: Workbench) -> str:
    """GraSS styles by label and type alone, and cannot quote a name with other characters."""
    rules = {
        "node": _node_style(PLAIN, "50px") | {"border-width": "2px", "font-size": "10px"},
        "relationship": {
            "color": PLAIN,
            "shaft-width": "1px",
            "font-size": "8px",
            "padding": "3px",
            "text-color-external": "#000000",
            "text-color-internal": "#FFFFFF",
            "caption": "'<type>'",
        },
    }
    # Of a node's several labels the last rule wins, so the scored ones go last.
    for group in reversed(bench.labels):
        if _is_plain(group.name):
            style = _node_style(bench.color(group.name), "65px" if group.scale else "50px")
            caption = f"{{{group.caption}}}" if _is_plain(group.caption or "") else "<id>"
            rules[f"node.{group.name}"] = style | {"caption": f"'{caption}'"}
    return "\n".join(
        f"{selector} {{\n" + "".join(f"  {key}: {it};\n" for key, it in style.items()) + "}"
        for selector, style in rules.items()
    )


def _node_style(color: str, diameter: str) -> dict[str, str]:
    return {
        "diameter": diameter,
        "color": color,
        "border-color": color,
        "text-color-internal": "#10151C",
    }


def _is_plain(name: str) -> bool:
    return re.fullmatch(r"[\w-]+", name) is not None

"""Writes docs/reference.md from the declarations that the product itself uses."""

import inspect
from pathlib import Path

from graphad_neo4j.cli.connecting import Connecting
from graphad_neo4j.cli.flags import flag_of
from graphad_neo4j.cli.job import Choosing, Files, Reporting
from graphad_neo4j.graph.selection import Selection
from graphad_neo4j.methods import METHODS
from graphad_neo4j.pipeline import Analysis
from graphad_neo4j.store.cypher import property_name
from graphad_neo4j.store.projection import Projection
from graphad_neo4j.store.write_plan import Writing
from graphad_neo4j.template_files import templates

PAGE = Path(__file__).parents[1] / "docs" / "reference.md"
INTRODUCTION = """\
# Reference

Each option has one name in Python and in a TOML job, and one on the command line.
`python scripts/reference.py` generates this page."""


def table(header, rows):
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join(f"| {' | '.join(it.replace('|', '&#124;') for it in row)} |" for row in lines)


def options(declared, without=()):
    rows = [
        (f"`{name}`", f"`{flag(name, field)}`", default(field), field.description)
        for name, field in declared.model_fields.items()
        if name not in without
    ]
    return table(["Name", "Command line", "Default", "Meaning"], rows)


def flag(name, field):
    return flag_of(f"no_{name}" if field.default is True else name)


def default(field):
    return "" if field.is_required() or field.default in (None, [], {}) else f"`{field.default}`"


def columns(method):
    rows = [
        (
            f"`{it.name}`",
            f"`{property_name('graphad', it.name)}`" + ", on request" * (it.stored != "always"),
            it.description,
        )
        for it in method.columns
    ]
    return table(["Column", "Stored as", "Meaning"], rows)


def template_parts(template):
    yield from (f"### `{template.name}`", template.purpose + " It writes." * template.writes)
    rows = [
        (
            f"`{it.name}`",
            "required" if it.default is None else f"`{it.default!r}`",
            it.description + f". One of {', '.join(it.choices or ())}" * bool(it.choices),
        )
        for it in template.parameters.values()
    ]
    if rows:
        yield table(["Parameter", "Default", "Meaning"], rows)
    for kind, some in (("Search phrases", template.phrases), ("Scene actions", template.actions)):
        if some:
            yield f"{kind} in Bloom: {', '.join(f'`{it.words}`' for it in some)}."


def reference():
    parts = [
        INTRODUCTION,
        *("## Reading from any source", options(Selection)),
        *("## Reading from Neo4j", "For `db.read`.", options(Projection, Selection.model_fields)),
        "## Reading from files",
        "`Graph.from_files` and `Graph.from_pandas` call the last two `label` and `type`, and "
        "`--key` is their `id`.",
        options(Files),
        *("## Writing to Neo4j", "For `db.write`.", options(Writing)),
        *("## Connecting", options(Connecting)),
        *("## Only for graphad run", options(Choosing), options(Reporting)),
    ]
    for method in (Analysis, *METHODS.values()):
        summary = inspect.getdoc(method).split("\n\n")[0]
        parts += [f"## {method.__name__}", summary, options(method), columns(method)]
    parts += ["## Templates", *(part for it in templates().values() for part in template_parts(it))]
    return "\n\n".join(parts) + "\n"


if __name__ == "__main__":
    PAGE.write_text(reference())

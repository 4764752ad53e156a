"""Keeping the templates on the run record, finished, so that the plugin need compose nothing."""

from graphad_neo4j.store.cypher import RUN
from graphad_neo4j.store.filling import Filler
from graphad_neo4j.store.lease import Lease
from graphad_neo4j.store.runs import Ledger
from graphad_neo4j.store.tracing import spelled
from graphad_neo4j.template_files import Parameter, templates


def store_templates(held: Lease) -> None:
    """Put the templates that read on the run's record, ready to run with one map of parameters."""
    filler = Filler.of(Ledger.brief(held.connection, held.prefix))
    reading = [each for each in templates().values() if not each.writes]
    declared = {
        f"{each.name}.{name}": parameter
        for each in reading
        for name, parameter in each.parameters.items()
    }
    stored = {
        "templateNames": [each.name for each in reading],
        "templateTexts": [
            filler.preamble
            + filler.body(each, {name: _from_map(it) for name, it in each.parameters.items()})
            for each in reading
        ],
        "templateParameters": list(declared),
        "templateRequired": [name for name, it in declared.items() if it.default is None],
        "templateAccepted": [
            "[0-9]+" if isinstance(it.default, int) else "|".join(it.choices)
            for it in declared.values()
        ],
        "templateLookups": [filler.lookup(it.subject) for it in declared.values()],
    }
    held.write(
        f"MATCH (it:{RUN} {{prefix: $prefix}}) WHERE it.runId = $run OR it.templateNames <> [] "
        "SET it += CASE it.runId WHEN $run THEN $stored ELSE $removed END WITH count(*) AS outcome",
        {"stored": stored, "removed": dict.fromkeys(stored)},
    )


def _from_map(parameter: Parameter) -> str:
    given = f"$parameters.{parameter.name}"
    if not isinstance(parameter.default, int):
        given = f"toString({given})"
    return (
        given if parameter.default is None else f"coalesce({given}, {spelled(parameter.default)})"
    )

"""`graphad run`: the main job."""

from __future__ import annotations

from contextlib import ExitStack
from pathlib import Path
from typing import Any

import click

from graphad_neo4j.cli.compilation import noting_compilation
from graphad_neo4j.cli.findings import print_findings
from graphad_neo4j.cli.flags import SectionedCommand, given
from graphad_neo4j.cli.job import Job, job_flags
from graphad_neo4j.cli.terminal import say_notes
from graphad_neo4j.errors import InputError
from graphad_neo4j.graph import Graph
from graphad_neo4j.graph.selection import TableSelection
from graphad_neo4j.result import Result
from graphad_neo4j.result_folder import check_folder, save_result
from graphad_neo4j.store.write_plan import WritePlan
from graphad_neo4j.wording import printable


@click.command("run", cls=SectionedCommand, params=[*job_flags()])
@click.option(
    "--config",
    type=click.Path(path_type=Path),
    metavar="FILE",
    help="A TOML file with any of these options, under their Python names.",
)
def command(config: Path | None, **options: Any) -> None:
    """Score a graph from Neo4j or from files, and print what stands out.

    Nothing is changed without --write. For a first command, see graphad inspect.
    """
    job = Job.of(given(options), config)
    _check_destinations(job)
    with ExitStack() as cleanup:
        if isinstance(job.selection, TableSelection):
            from graphad_neo4j.graph.files import from_files

            assert job.files
            _analyse(job, from_files(job.files.edges, job.files.nodes, job.selection))
            return

        from graphad_neo4j.store.read import read_graph
        from graphad_neo4j.store.write import check_write, write_result

        connection = cleanup.enter_context(job.connecting.open()).connection
        job.writing.stored_columns(job.method.result_columns)
        if job.reporting.write:
            check_write(connection, job.selection, job.method.result_columns, job.writing)
        graph = read_graph(connection, job.selection, job.method.memory_needed, job.writing.prefix)
        result = _analyse(job, graph)
        if job.reporting.write:
            summary = write_result(connection, result, job.writing)
            say_notes(summary.notes)
            _report(job, summary)
        else:
            plan = WritePlan.of(result, job.writing)
            _report(job, f"Nothing was written to Neo4j. --write would store {plan}.")


def _check_destinations(job: Job) -> None:
    if job.reporting.output:
        check_folder(job.reporting.output, with_report=True)
    if (model := job.choosing.save_model) and not model.parent.is_dir():
        raise InputError(f"Cannot save the model to {model}: there is no folder {model.parent}.")


def _analyse(job: Job, graph: Graph) -> Result:
    method, reporting = job.method, job.reporting
    with noting_compilation():
        if not job.choosing.model:
            result = method.fit(graph).result_
        elif job.choosing.save_model:
            result = method.extend(graph).result_
        else:
            result = method.apply(graph)
    # Saved before anything is printed, so that `| head` cannot cut the saving short.
    if reporting.output:
        save_result(result, reporting.output, reporting.format, with_report=True)
    if job.choosing.save_model:
        method.save(job.choosing.save_model)
    say_notes(result.notes)
    print_findings(method, result, reporting.top, as_json=reporting.as_json)
    saved = {"results and report.html": reporting.output, "model": job.choosing.save_model}
    for what, where in saved.items():
        if where:
            _report(job, f"Saved the {what} to {where}.")
    return result


def _report(job: Job, line: object) -> None:
    click.echo(printable(line), err=job.reporting.as_json)

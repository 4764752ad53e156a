"""`graphad evaluate`: how well each method finds known cases."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import click
import pandas as pd
from pydantic.fields import FieldInfo

from graphad_neo4j.cli.compilation import noting_compilation
from graphad_neo4j.cli.flags import Flag, SectionedCommand, flags, given
from graphad_neo4j.cli.job import Job, Reporting, job_flags
from graphad_neo4j.cli.terminal import print_json, print_prose, print_table, say, say_notes
from graphad_neo4j.errors import InputError
from graphad_neo4j.evaluation import evaluation, in_words
from graphad_neo4j.evaluation_measures import MEASURES
from graphad_neo4j.evaluation_splits import Evaluating
from graphad_neo4j.graph import Graph
from graphad_neo4j.graph.selection import TableSelection
from graphad_neo4j.store.write_plan import Writing
from graphad_neo4j.wording import printable

_ONLY_OF_A_RUN = {*Reporting.model_fields, *Writing.model_fields, "model", "save_model", "fine"}


def _flags() -> list[Flag]:
    return [
        *flags(Evaluating, "Evaluation"),
        Flag(
            "as_json",
            FieldInfo(annotation=bool, default=False, description="Print JSON."),
            "Evaluation",
        ),
        Flag("prefix", Writing.model_fields["prefix"], "From Neo4j"),
        *(each for each in job_flags() if each.name not in _ONLY_OF_A_RUN),
    ]


@click.command("evaluate", cls=SectionedCommand, params=[*_flags()])
@click.option(
    "--config",
    type=click.Path(path_type=Path),
    metavar="FILE",
    help="A TOML file for graphad run. What it says about results is ignored.",
)
def command(config: Path | None, **options: Any) -> None:
    """Measure each method on known cases that it has not seen, beside two baselines.

    The known cases are those of --truth and the stored verdicts. Nothing is changed.
    """
    options = given(options)
    own = {name: options.pop(name) for name in Evaluating.model_fields if name in options}
    evaluating, job = Evaluating(**own), Job.of(options, config)
    if job.choosing.model:
        raise InputError(f"An evaluation fits its own models. Leave 'model' out of {config}.")
    graph = _read(job)
    with noting_compilation():
        table = evaluation(graph, job.method, evaluating)
    say_notes(table.attrs["notes"])
    if job.reporting.as_json:
        print_json(table.attrs | {"methods": table.reset_index()})
        return
    print_prose(printable(in_words(table)))
    say()
    print_table(_with_intervals(table))


def _read(job: Job) -> Graph:
    if isinstance(job.selection, TableSelection):
        from graphad_neo4j.graph.files import from_files

        assert job.files
        return from_files(job.files.edges, job.files.nodes, job.selection)
    from graphad_neo4j.store.read import read_graph

    with job.connecting.open() as db:
        return read_graph(
            db.connection, job.selection, job.method.memory_needed, job.writing.prefix
        )


def _with_intervals(table: pd.DataFrame) -> pd.DataFrame:
    titles = "ROC AUC", "average precision", f"recall at {table.attrs['k']:,}"
    cells = {
        f"{title} (95%)" if name == MEASURES[0] else title: [
            f"{value:.3f} ({low:.2f}–{high:.2f})"
            for value, low, high in table[[name, f"{name}_low", f"{name}_high"]].to_numpy()
        ]
        for title, name in zip(titles, MEASURES, strict=True)
    }
    return pd.DataFrame({"method": table.index} | cells)

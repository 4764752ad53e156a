"""The `graphad` command. Each subcommand is a module, loaded only when it is called."""

import signal
import sys
import warnings
from importlib import import_module
from keyword import iskeyword

import click

from graphad_neo4j import progress
from graphad_neo4j.cli.progress_display import display
from graphad_neo4j.errors import GraphadError, suggestion
from graphad_neo4j.wording import printable

COMMANDS = {
    "demo": "Find planted fraud in a local Neo4j.",
    "inspect": "Show what a database holds, and suggest a run.",
    "run": "Score a graph, and explain what stands out.",
    "explain": "Say why a node scores as it does.",
    "query": "Run a packaged Cypher template.",
    "verdict": "Confirm or dismiss a case.",
    "report": "Write one HTML file of the findings.",
    "bloom": "Write a Bloom perspective for the stored results.",
    "browser": "Write saved queries and a style sheet for Neo4j Browser.",
    "evaluate": "Score every method against known labels.",
    "write": "Store a folder of results in Neo4j.",
    "runs": "List the runs that wrote to a database.",
    "clear": "Remove what graphad wrote.",
    "import": "Load CSV or Parquet files into Neo4j.",
    "local": "Run a Neo4j server on this machine.",
    "plugin": "Add the graphad.* procedures to a Neo4j server.",
    "serve": "Run the worker behind the Cypher procedures.",
}
_INTERRUPTED = 130


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command:
        if cmd_name not in COMMANDS:
            ctx.fail(f"No command '{cmd_name}'. {suggestion(cmd_name, COMMANDS)}")
        module = import_module(f"{__name__}.{cmd_name}{'_' * iskeyword(cmd_name)}")
        command: click.Command = module.command
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl(list(COMMANDS.items()))

    def invoke(self, ctx: click.Context) -> object:
        try:
            with progress.listening(display), warnings.catch_warnings():
                warnings.showwarning = _show_warning
                return super().invoke(ctx)
        except GraphadError as error:
            raise click.ClickException(printable(error)) from None
        except KeyboardInterrupt:
            click.echo("Stopped.", err=True)
            ctx.exit(_INTERRUPTED)


def _show_warning(message: object, *where: object, **more: object) -> None:
    click.echo(f"Warning: {printable(message)}", err=True)


@click.group(
    "graphad",
    cls=_Commands,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(package_name="graphad-neo4j", message="graphad %(version)s")
def graphad() -> None:
    """Anomaly detection for Neo4j that explains itself. Start with: graphad demo"""


def main() -> None:
    # A scheduler's SIGTERM then unwinds like Ctrl-C, and the run is recorded as cancelled.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    graphad()

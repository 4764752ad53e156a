"""`graphad demo`: the main job on a generated payment network, in a local Neo4j."""

from __future__ import annotations

import shlex
from pathlib import Path

import click

from graphad_neo4j import progress
from graphad_neo4j.cli.compilation import noting_compilation
from graphad_neo4j.cli.findings import print_findings
from graphad_neo4j.cli.local import home_option, version_option
from graphad_neo4j.cli.terminal import print_prose, say
from graphad_neo4j.datasets import PaymentNetwork, payment_network
from graphad_neo4j.errors import ConflictError
from graphad_neo4j.local import LocalServer, default_env_file
from graphad_neo4j.local.home import USER
from graphad_neo4j.pipeline import Analysis
from graphad_neo4j.result import Result
from graphad_neo4j.store.database import Database, connect
from graphad_neo4j.views.report import write_report
from graphad_neo4j.wording import counted

_FINDINGS_SHOWN = 10


@click.command("demo")
@home_option
@version_option
@click.option("--accounts", default=2000, show_default=True, help="The size of the network.")
@click.option("--seed", default=0, show_default=True, help="The seed that it is generated from.")
def command(home: Path | None, version: str | None, accounts: int, seed: int) -> None:
    """Start a local Neo4j, load a payment network with planted laundering, and find it."""
    with progress.step("Generating a payment network"):
        network = payment_network(accounts, seed)
    server = LocalServer(home, version)
    server.start()
    with connect(env_file=server.env_file) as db:
        _load(db, network, server)
        graph = db.read(weight="amount", time="time", features=["age", "balance", "city"])
        with noting_compilation():
            analysis = Analysis().fit(graph)
        result = analysis.result_
        db.write(result)
        print_findings(analysis, result, _FINDINGS_SHOWN)
        say(_against_the_truth(result, network))
        lead = _worth_explaining(result)
        explanation = db.explain(lead)
    report = write_report(result, server.home / "report.html")
    say()
    say(f"Why {lead}?", bold=True)
    print_prose(explanation)
    say()
    _say_what_next(server, lead, explanation.values.get("subgraph_id", ""))
    say()
    say("The report, with drawings of the cases", bold=True)
    say(report.as_uri())


def _load(db: Database, network: PaymentNetwork, server: LocalServer) -> None:
    found = db.inspect()
    if not found.labels and not found.types:
        db.load(network.edges, network.nodes, label="label", type="type")
        return
    sizes = {each.label: each.count for each in found.labels}
    sizes |= {each.type: each.count for each in found.types}
    generated = {**network.nodes["label"].value_counts(), **network.edges["type"].value_counts()}
    if sizes != generated:
        raise ConflictError(
            f"The Neo4j in {server.home} holds other data, which the demo leaves alone. "
            "Give it a folder of its own: graphad demo --home DIR"
        )


def _against_the_truth(result: Result, network: PaymentNetwork) -> str:
    matches = network.matches(result.cases["members"])
    schemes, cases = matches.shape
    return (
        f"The analysis saw no labels. Of {counted(schemes, 'planted scheme')}, "
        f"{matches.any(axis=1).sum()} became a case; of {counted(cases, 'case')}, "
        f"{matches.any(axis=0).sum()} match one."
    )


def _worth_explaining(result: Result) -> str:
    """The first case whose rule covers another case too, so that there is one to compare."""
    cases = result.cases
    recurring = cases["lead"][cases["rule_id"].duplicated(keep=False)]
    return str([*recurring, *cases["lead"], *result.top(1)["id"]][0])


def _say_what_next(server: LocalServer, lead: str, subgraph_id: str) -> None:
    is_default = server.env_file == default_env_file()
    env_file = "" if is_default else f" --env-file {shlex.quote(str(server.env_file))}"
    home = "" if is_default else f" --home {shlex.quote(str(server.home))}"
    status = server.status()
    say("Look for yourself", bold=True)
    say(f"Open {status.browser_url} and connect to {status.uri} as {USER},")
    say(f"with the password in {server.env_file}. Then try:")
    say()
    say("  MATCH path = (a:Account)-->(b:Account)")
    say(f"  WHERE a.graphadSubgraphId STARTS WITH '{subgraph_id}'")
    say(f"    AND b.graphadSubgraphId STARTS WITH '{subgraph_id}'")
    say("  RETURN path")
    say()
    if status.worker_pid:  # not on a server that was started with --no-plugin
        say(f"  CALL graphad.explain('{lead}')")
        say()
        say("  CALL graphad.oddball.stream({relationshipTypes: ['PAID']})")
        say("  YIELD node, oddballScore RETURN * ORDER BY oddballScore DESC LIMIT 10")
        say()
    say("Or here:")
    say(f"  graphad query cases{env_file}")
    say(f"  graphad query similar -p id={lead}{env_file}")
    say(f"  graphad local stop{home}")

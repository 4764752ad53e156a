"""The Neo4j versions on offer, and where they differ. Each has its jars listed in pins/."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Version:
    name: str
    main_class: str
    defaults: dict[str, str]
    # Kept per version, because a server stops at a setting that it does not know.
    telemetry_switches: tuple[str, ...]


_TELEMETRY_SWITCHES = (
    "dbms.usage_report.enabled",
    "client.allow_telemetry",
    "server.bolt.telemetry.enabled",
)
# Bolt otherwise idles for 5 s per thread pool at shutdown, after the databases have closed.
_QUIET_PERIOD = "internal.dbms.bolt.netty_server_shutdown_quiet_period"

VERSIONS = {
    version.name: version
    for version in (
        Version(
            "2026.08",
            "org.neo4j.server.Neo4jCommunity",
            defaults={
                "db.query.default_language": "CYPHER_25",  # as Neo4j ships it
                f"{_QUIET_PERIOD}_duration": "0s",
            },
            telemetry_switches=(
                *_TELEMETRY_SWITCHES,
                "dbms.fleet_manager.enabled",
                "server.fleet_discovery.enabled",
            ),
        ),
        Version(
            "5.26",
            "org.neo4j.server.CommunityEntryPoint",
            defaults={_QUIET_PERIOD: "0"},
            telemetry_switches=_TELEMETRY_SWITCHES,
        ),
    )
}
DEFAULT_VERSION = "2026.08"

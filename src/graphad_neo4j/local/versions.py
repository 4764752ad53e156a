"""The Neo4j versions on offer, and where they differ. Each has its jars listed in pins/."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Version:
    name: str
    main_class: str
    defaults: dict[str, str] = field(default_factory=dict)
    # Kept per version, because a server stops at a setting that it does not know.
    telemetry_switches: tuple[str, ...] = ()


_TELEMETRY_SWITCHES = ("dbms.usage_report.enabled", "client.allow_telemetry")

VERSIONS = {
    version.name: version
    for version in (
        Version(
            "2026.08",
            "org.neo4j.server.Neo4jCommunity",
            defaults={"db.query.default_language": "CYPHER_25"},  # as Neo4j ships it
            telemetry_switches=(
                *_TELEMETRY_SWITCHES,
                "dbms.fleet_manager.enabled",
                "server.fleet_discovery.enabled",
            ),
        ),
        Version(
            "5.26", "org.neo4j.server.CommunityEntryPoint", telemetry_switches=_TELEMETRY_SWITCHES
        ),
    )
}
DEFAULT_VERSION = "2026.08"

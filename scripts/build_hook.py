"""Hatch calls this while it builds a wheel, to add the plugin's jar."""

import sys
from pathlib import Path

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class PluginJar(BuildHookInterface):
    def initialize(self, version, build_data):
        if version == "editable":  # compiles when the jar is used, so that it is never stale
            return
        source = Path(self.root, "src").resolve()
        sys.path.insert(0, str(source))
        from graphad_neo4j.local.plugin_jar import PACKAGED, SOURCES, built_jar

        jar = built_jar(SOURCES)
        build_data["force_include"][str(jar)] = PACKAGED.relative_to(source).as_posix()

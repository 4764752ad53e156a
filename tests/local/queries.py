import os
from contextlib import suppress
from pathlib import Path

import neo4j
from dotenv import dotenv_values

VERSIONS_AGREE = "CALL graphad.version() YIELD plugin, worker RETURN plugin = worker"


def column(server, query):
    """The first column of a query's result, reached through the server's env file."""
    env = dotenv_values(server.env_file)
    auth = (env["NEO4J_USERNAME"], env["NEO4J_PASSWORD"])
    with neo4j.GraphDatabase.driver(env["NEO4J_URI"], auth=auth) as driver:
        records = driver.execute_query(query, database_=env["NEO4J_DATABASE"]).records
    return [record[0] for record in records]


def files_holding(text, home):
    found = []
    for folder, _, names in os.walk(home):
        for file in (Path(folder, name) for name in names):
            with suppress(FileNotFoundError):  # the server removes old logs and indexes meanwhile
                found += [file] if text.encode() in file.read_bytes() else []
    return found

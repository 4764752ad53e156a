"""Setting up and looking at a database through the driver alone, as another client would."""


def cypher(db, statement, **parameters):
    """The rows of any statement, as dicts."""
    connection = db.connection
    found = connection.driver.execute_query(
        statement, parameters, database_=connection.database
    ).records
    return [dict(record) for record in found]


def empty(db):
    """Only the two lookup indexes of a new database stay."""
    with db.connection.driver.session(database=db.connection.database) as session:
        for row in session.run("SHOW CONSTRAINTS YIELD name").data():
            session.run("DROP CONSTRAINT $name", row).consume()
        for row in session.run("SHOW INDEXES YIELD name, type WHERE type <> 'LOOKUP'").data():
            session.run("DROP INDEX $name", row).consume()
        session.run("MATCH ()-[it]->() CALL (it) { DELETE it } IN TRANSACTIONS").consume()
        session.run("MATCH (it) CALL (it) { DELETE it } IN TRANSACTIONS").consume()


def snapshot(db):
    """All nodes, relationships, indexes and constraints. Two are equal if nothing changed."""
    schema = "YIELD name, type, labelsOrTypes, properties RETURN * ORDER BY name"
    nodes = cypher(db, "MATCH (it) RETURN it")
    relationships = cypher(
        db, "MATCH (a)-[it]->(b) RETURN it, elementId(a) AS start, elementId(b) AS end"
    )
    return {
        "nodes": {
            row["it"].element_id: (sorted(row["it"].labels), _properties(row["it"]))
            for row in nodes
        },
        "relationships": {
            row["it"].element_id: (row["start"], row["it"].type, row["end"], _properties(row["it"]))
            for row in relationships
        },
        "indexes": cypher(db, f"SHOW INDEXES {schema}"),
        "constraints": cypher(db, f"SHOW CONSTRAINTS {schema}"),
    }


def _properties(entity):
    # As text, so that NaN equals itself and 1 differs from 1.0.
    return {key: repr(value) for key, value in entity.items()}

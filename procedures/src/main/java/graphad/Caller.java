package graphad;

import java.util.HashMap;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Stream;
import org.neo4j.graphdb.GraphDatabaseService;
import org.neo4j.graphdb.Result;
import org.neo4j.graphdb.Transaction;
import org.neo4j.procedure.Context;
import org.neo4j.procedure.TerminationGuard;

/** What the procedures that need the worker share. Neo4j fills in the fields for each call. */
public abstract class Caller {
    @Context
    public GraphDatabaseService database;

    @Context
    public Transaction tx;

    @Context
    public TerminationGuard guard;

    final <Row extends Record> Stream<Row> call(String procedure, Map<String, Object> configuration, Class<Row> type) {
        Map<String, Object> options = new HashMap<>(configuration == null ? Map.of() : configuration);
        // The worker checks these two along with the other options.
        options.putIfAbsent("jobId", UUID.randomUUID().toString());
        boolean detached = procedure.endsWith(".write") && Boolean.TRUE.equals(options.get("detach"));

        Packer call = Packer.of(procedure, options, database.databaseName(), Rows.columns(type));
        Job job = new Job(String.valueOf(options.get("jobId")), "graphad." + procedure, database);
        Jobs.add(owner(), job, detached);
        job.start(call);
        try {
            job.await(guard, detached);
        } catch (InterruptedException error) {
            Thread.currentThread().interrupt();
            throw new Failure("The call was interrupted.");
        }
        if (detached) {
            return Rows.of(type, Stream.of(Map.of("jobId", job.id, "status", job.status())));
        }
        return Rows.of(type, Stream.concat(job.rows.stream(), job.pages.rows(tx)));
    }

    final Jobs.Owner owner() {
        try (Result user = tx.execute("CALL dbms.showCurrentUser() YIELD username RETURN username")) {
            return new Jobs.Owner(database.databaseName(), user.hasNext() ? (String) user.next().get("username") : "");
        }
    }
}

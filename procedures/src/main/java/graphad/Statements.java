package graphad;

import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.neo4j.graphdb.ExecutionPlanDescription;
import org.neo4j.graphdb.GraphDatabaseService;
import org.neo4j.graphdb.QueryExecutionException;
import org.neo4j.graphdb.QueryExecutionType.QueryType;
import org.neo4j.graphdb.Result;
import org.neo4j.graphdb.Transaction;
import org.neo4j.graphdb.schema.ConstraintDefinition;
import org.neo4j.graphdb.schema.ConstraintType;
import org.neo4j.kernel.api.exceptions.Status;

/**
 * Runs the worker's statements, each in a transaction of its own.
 *
 * <p>The database is the one that Neo4j gave the procedure, so on any thread it has the caller's
 * rights, narrowed to the procedure's mode.
 */
final class Statements {
    private static final int BYTES_PER_MESSAGE = 1 << 20;

    record Request(long id, String purpose, String text, Map<String, Object> parameters) {}

    private final GraphDatabaseService database;
    private final Link link;
    private final Set<Transaction> open = ConcurrentHashMap.newKeySet();
    private volatile boolean closed;

    Statements(GraphDatabaseService database, Link link) {
        this.database = database;
        this.link = link;
    }

    void answer(Request request) throws IOException {
        Packer last;
        try {
            last = run(request);
        } catch (RuntimeException error) {
            link.send(Link.REFUSAL, Packer.of(request.id(), codeOf(error), String.valueOf(error.getMessage())));
            return;
        }
        link.send(Link.LAST_ROWS, last);
    }

    /** Ends the statements under way, also those that wait for a lock. */
    void abandon() {
        open.forEach(Transaction::terminate);
    }

    void close() {
        closed = true;
        abandon();
    }

    /** A subquery inside an expression has no operators in the plan, only its text. */
    static Stream<String> operators(ExecutionPlanDescription plan) {
        boolean loads = String.valueOf(plan.getArguments().get("Details")).contains("LOAD CSV ");
        Stream<String> below = plan.getChildren().stream().flatMap(Statements::operators);
        return Stream.concat(Stream.of(loads ? "LoadCSV" : plan.getName()), below);
    }

    /** Unlike a procedure's mode, this rules out the procedures that administer the server. */
    static boolean onlyReads(Result plan) {
        return plan.getQueryExecutionType().queryType() == QueryType.READ_ONLY;
    }

    private Packer run(Request request) throws IOException {
        try (Transaction tx = database.beginTx()) {
            open.add(tx);
            try {
                if (closed) {
                    tx.terminate();
                }
                if (request.purpose().equals("constraints")) {
                    return Packer.of(request.id(), nodeKeys(tx));
                }
                Packer last;
                boolean commit;
                try (Result result = tx.execute(request.text(), request.parameters())) {
                    commit = request.purpose().equals("schema") || request.purpose().equals("write") && result.hasNext();
                    last = request.purpose().equals("plan") ? plan(request, result) : rows(request, result);
                }
                if (commit) {
                    tx.commit();
                }
                return last;
            } finally {
                open.remove(tx);
            }
        }
    }

    /** Sends all rows but the last few, which must wait for the commit. */
    private Packer rows(Request request, Result result) throws IOException {
        List<String> columns = result.columns();
        Packer packed = Packer.of(request.id(), columns);
        while (result.hasNext()) {
            if (packed.buffer().position() > BYTES_PER_MESSAGE) {
                link.send(Link.SOME_ROWS, packed);
                packed = Packer.of(request.id(), columns);
            }
            Map<String, Object> row = result.next();
            for (String column : columns) {
                packed.put(row.get(column));
            }
        }
        return packed;
    }

    private static Packer plan(Request request, Result result) {
        Map<String, String> warnings = new HashMap<>();
        result.getGqlStatusObjects().forEach(each -> warnings.put(each.gqlStatus(), each.statusDescription()));
        List<String> operators = operators(result.getExecutionPlanDescription()).toList();
        return Packer.of(request.id(), result.columns(), onlyReads(result), operators, warnings);
    }

    /** In the form of SHOW CONSTRAINTS. */
    private static List<Map<String, Object>> nodeKeys(Transaction tx) {
        List<Map<String, Object>> keys = new ArrayList<>();
        for (ConstraintDefinition each : tx.schema().getConstraints()) {
            if (each.isConstraintType(ConstraintType.UNIQUENESS) || each.isConstraintType(ConstraintType.NODE_KEY)) {
                List<String> properties = new ArrayList<>();
                each.getPropertyKeys().forEach(properties::add);
                keys.add(Map.of("type", each.getConstraintType().name(), "entityType", "NODE",
                        "labelsOrTypes", List.of(each.getLabel().name()), "properties", properties));
            }
        }
        return keys;
    }

    private static String codeOf(Throwable error) {
        if (error instanceof QueryExecutionException refusal) {
            return refusal.getStatusCode();
        } else if (error instanceof Status.HasStatus refusal) {
            return refusal.status().code().serialize();
        } else if (error instanceof Packer.TooLarge) {
            return "MessageMemory";
        }
        return error.getCause() == null ? "" : codeOf(error.getCause());
    }
}

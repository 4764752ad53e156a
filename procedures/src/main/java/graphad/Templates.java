package graphad;

import java.time.ZonedDateTime;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.neo4j.graphdb.Label;
import org.neo4j.graphdb.Node;
import org.neo4j.graphdb.ResourceIterator;
import org.neo4j.graphdb.Result;
import org.neo4j.graphdb.Transaction;
import org.neo4j.procedure.Context;
import org.neo4j.procedure.Description;
import org.neo4j.procedure.Mode;
import org.neo4j.procedure.Name;
import org.neo4j.procedure.Procedure;

/** The packaged templates, as the last write left them on its run record. They need no worker. */
public class Templates {
    private static final String PREFIX = "graphad";
    private static final Pattern SNAKE = Pattern.compile("_(\\w)");
    // Neo4j counts these as reads, though they reach outside the database or stop other people's work.
    private static final Pattern REACHING_OUT = Pattern.compile("LoadCSV|TerminateTransactions");

    @Context
    public Transaction tx;

    @Procedure(name = "graphad.top", mode = Mode.READ)
    @Description("The nodes with the highest stored scores.")
    public Stream<Rows.Top> top(
            @Name(value = "limit", defaultValue = "10") Long limit,
            @Name(value = "prefix", defaultValue = PREFIX) String prefix) {
        return typed(Rows.Top.class, run("top", arguments(null, limit), prefix));
    }

    @Procedure(name = "graphad.explain", mode = Mode.READ)
    @Description("The rule of a node, or of the node with this key, and the subgraph that the rule covers.")
    public Stream<Rows.Explained> explain(
            @Name("node") Object node, @Name(value = "prefix", defaultValue = PREFIX) String prefix) {
        return typed(Rows.Explained.class, run("explain", arguments(node, null), prefix));
    }

    @Procedure(name = "graphad.similar", mode = Mode.READ)
    @Description("The other subgraphs that a node's rule covers, highest score first.")
    public Stream<Rows.Similar> similar(
            @Name("node") Object node,
            @Name(value = "limit", defaultValue = "10") Long limit,
            @Name(value = "prefix", defaultValue = PREFIX) String prefix) {
        return typed(Rows.Similar.class, run("similar", arguments(node, limit), prefix));
    }

    @Procedure(name = "graphad.query", mode = Mode.READ)
    @Description("Runs any packaged template that reads. Each row is a map.")
    public Stream<Rows.Any> query(
            @Name("name") String name,
            @Name(value = "parameters", defaultValue = "{}") Map<String, Object> parameters,
            @Name(value = "prefix", defaultValue = PREFIX) String prefix) {
        return run(name, parameters == null ? Map.of() : parameters, prefix).map(Rows.Any::new);
    }

    private Stream<Map<String, Object>> run(String name, Map<String, Object> given, String prefix) {
        Node run = newestRun(prefix == null ? PREFIX : prefix);
        List<String> names = listed(run, "templateNames");
        if (name == null || !names.contains(name)) {
            throw new Failure("No template '" + name + "'. " + choices(names));
        }
        List<String> declared = own(run, "templateParameters", name);
        Map<String, Object> values = new HashMap<>();
        given.forEach((key, value) -> {
            if (!declared.contains(key)) {
                throw new Failure("Template " + name + " has no parameter '" + key + "'. " + choices(declared));
            }
            values.put(key, value instanceof Node node ? node.getElementId() : value);
        });
        for (String key : own(run, "templateRequired", name)) {
            if (values.get(key) == null) {
                throw new Failure("Template " + name + " needs the parameter '" + key + "'.");
            }
        }
        String text = listed(run, "templateTexts").get(names.indexOf(name));
        Map<String, Object> parameters = Map.of("parameters", values);
        // Others may have changed the text in the database. The mode already keeps it from writing.
        try (Result plan = tx.execute("EXPLAIN " + text, parameters)) {
            if (Statements.operators(plan.getExecutionPlanDescription()).anyMatch(REACHING_OUT.asPredicate())) {
                throw new Failure("The stored template " + name + " has been tampered with, so it was not run.");
            }
        }
        return tx.execute(text, parameters).stream();
    }

    private Node newestRun(String prefix) {
        try (ResourceIterator<Node> runs = tx.findNodes(Label.label("GraphadRun"), "prefix", prefix)) {
            return runs.stream()
                    .filter(run -> run.hasProperty("templateNames"))
                    .max(Comparator.comparing(run -> (ZonedDateTime) run.getProperty("startedAt")))
                    .orElseThrow(() -> new Failure("No results under prefix '" + prefix + "'."
                            + " Store some with CALL graphad.analyze.write({...})."));
        }
    }

    private static Map<String, Object> arguments(Object node, Long limit) {
        Map<String, Object> arguments = new HashMap<>();
        arguments.put("id", node);
        arguments.put("limit", limit);
        arguments.values().removeIf(value -> value == null);
        return arguments;
    }

    private static <Row extends Record> Stream<Row> typed(Class<Row> type, Stream<Map<String, Object>> rows) {
        return Rows.of(type, rows.map(row -> {
            Map<String, Object> renamed = new HashMap<>();
            row.forEach((key, value) -> renamed.put(camelCase(key), value));
            return renamed;
        }));
    }

    private static String camelCase(String name) {
        return SNAKE.matcher(name).replaceAll(match -> match.group(1).toUpperCase(Locale.ROOT));
    }

    private static List<String> listed(Node run, String property) {
        return List.of((String[]) run.getProperty(property));
    }

    /** From entries such as "top.limit", those of one template. */
    private static List<String> own(Node run, String property, String template) {
        return listed(run, property).stream()
                .filter(each -> each.startsWith(template + "."))
                .map(each -> each.substring(template.length() + 1))
                .toList();
    }

    private static String choices(List<String> names) {
        return names.isEmpty() ? "There are none." : "Choose from: " + String.join(", ", names) + ".";
    }
}

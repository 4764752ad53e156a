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
    private static final String WHOLE_NUMBER = "[0-9]+";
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
        Map<String, Object> arguments = new HashMap<>();
        given.forEach((key, value) -> arguments.put(key, checked(run, name, key, value)));
        for (String key : own(run, "templateRequired", name)) {
            if (arguments.get(key) == null) {
                throw new Failure("Template " + name + " needs the parameter '" + key + "'.");
            }
        }
        Result rows = execute(listed(run, "templateTexts").get(names.indexOf(name)), Map.of("parameters", arguments));
        if (!rows.hasNext()) {
            arguments.forEach((key, value) -> requireKnown(about(run, "templateLookups", name, key), key, value));
        }
        return rows.stream();
    }

    private static Object checked(Node run, String template, String key, Object value) {
        List<String> declared = own(run, "templateParameters", template);
        if (!declared.contains(key)) {
            throw new Failure("Template " + template + " has no parameter '" + key + "'. " + choices(declared));
        }
        String accepted = about(run, "templateAccepted", template, key);
        if (value == null || accepted.isEmpty()) {
            return value instanceof Node node ? node.getElementId() : value;
        }
        boolean numeric = accepted.equals(WHOLE_NUMBER);
        if (numeric && value instanceof Long number && number >= 0) {
            return Math.min(number, Integer.MAX_VALUE);
        } else if (!numeric && List.of(accepted.split("\\|")).contains(value)) {
            return value;
        }
        String wanted = numeric ? "a whole number" : "one of " + accepted.replace("|", ", ");
        throw new Failure("Parameter '" + key + "' must be " + wanted + ", not '" + value + "'.");
    }

    /** Neo4j answers a misspelt name with no rows, which would pass for a clean bill of health. */
    private void requireKnown(String lookup, String key, Object value) {
        if (lookup.isEmpty() || value == null || value.equals("")) {
            return;
        }
        try (Result found = execute(lookup, Map.of("value", value.toString()))) {
            if (!found.hasNext()) {
                throw new Failure("The stored results know no " + key + " '" + value + "'.");
            }
        }
    }

    /** Others may have changed the text in the database. It would run with this caller's rights. */
    private Result execute(String text, Map<String, Object> parameters) {
        try (Result plan = tx.execute("EXPLAIN " + text, parameters)) {
            Stream<String> operators = Statements.operators(plan.getExecutionPlanDescription());
            if (!Statements.onlyReads(plan) || operators.anyMatch(REACHING_OUT.asPredicate())) {
                throw new Failure("The stored template has been tampered with, so it was not run.");
            }
        }
        return tx.execute(text, parameters);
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

    /** From a list that runs parallel to the parameters, the entry of one. */
    private static String about(Node run, String property, String template, String key) {
        return listed(run, property).get(listed(run, "templateParameters").indexOf(template + "." + key));
    }

    private static String choices(List<String> names) {
        return names.isEmpty() ? "There are none." : "Choose from: " + String.join(", ", names) + ".";
    }
}

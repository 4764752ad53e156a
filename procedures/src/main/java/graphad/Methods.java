package graphad;

import java.util.Map;
import java.util.stream.Stream;
import org.neo4j.procedure.Description;
import org.neo4j.procedure.Mode;
import org.neo4j.procedure.Name;
import org.neo4j.procedure.Procedure;

/** Each method's three procedures. It is the mode that keeps stream and stats from writing. */
public class Methods extends Caller {
    private static final String KEYS = "configuration";
    private static final String STATS = " Gives a summary.";
    private static final String WRITE = " Stores the results.";

    private static final String ANALYZE = "Runs the detectors that suit the graph, one combined score and the grammar.";

    @Procedure(name = "graphad.analyze.stream", mode = Mode.READ)
    @Description(ANALYZE + " Gives a row per node.")
    public Stream<Rows.Analysis> analyzeStream(@Name(value = KEYS, defaultValue = "{}") Map<String, Object> keys) {
        return call("analyze.stream", keys, Rows.Analysis.class);
    }

    @Procedure(name = "graphad.analyze.stats", mode = Mode.READ)
    @Description(ANALYZE + STATS)
    public Stream<Rows.Stats> analyzeStats(@Name(value = KEYS, defaultValue = "{}") Map<String, Object> keys) {
        return call("analyze.stats", keys, Rows.Stats.class);
    }

    @Procedure(name = "graphad.analyze.write", mode = Mode.SCHEMA)
    @Description(ANALYZE + WRITE)
    public Stream<Rows.Written> analyzeWrite(@Name(value = KEYS, defaultValue = "{}") Map<String, Object> keys) {
        return call("analyze.write", keys, Rows.Written.class);
    }

    private static final String ODDBALL = "Scores nodes by the shape of their neighbourhoods.";

    @Procedure(name = "graphad.oddball.stream", mode = Mode.READ)
    @Description(ODDBALL + " Gives a row per node.")
    public Stream<Rows.Oddball> oddballStream(@Name(value = KEYS, defaultValue = "{}") Map<String, Object> keys) {
        return call("oddball.stream", keys, Rows.Oddball.class);
    }

    @Procedure(name = "graphad.oddball.stats", mode = Mode.READ)
    @Description(ODDBALL + STATS)
    public Stream<Rows.Stats> oddballStats(@Name(value = KEYS, defaultValue = "{}") Map<String, Object> keys) {
        return call("oddball.stats", keys, Rows.Stats.class);
    }

    @Procedure(name = "graphad.oddball.write", mode = Mode.SCHEMA)
    @Description(ODDBALL + WRITE)
    public Stream<Rows.Written> oddballWrite(@Name(value = KEYS, defaultValue = "{}") Map<String, Object> keys) {
        return call("oddball.write", keys, Rows.Written.class);
    }

    private static final String DONE = "Scores nodes whose links and features disagree.";

    @Procedure(name = "graphad.done.stream", mode = Mode.READ)
    @Description(DONE + " Gives a row per node.")
    public Stream<Rows.Done> doneStream(@Name(value = KEYS, defaultValue = "{}") Map<String, Object> keys) {
        return call("done.stream", keys, Rows.Done.class);
    }

    @Procedure(name = "graphad.done.stats", mode = Mode.READ)
    @Description(DONE + STATS)
    public Stream<Rows.Stats> doneStats(@Name(value = KEYS, defaultValue = "{}") Map<String, Object> keys) {
        return call("done.stats", keys, Rows.Stats.class);
    }

    @Procedure(name = "graphad.done.write", mode = Mode.SCHEMA)
    @Description(DONE + WRITE)
    public Stream<Rows.Written> doneWrite(@Name(value = KEYS, defaultValue = "{}") Map<String, Object> keys) {
        return call("done.write", keys, Rows.Written.class);
    }

    private static final String SIGNALS = "Scores nodes whose features are odd for their kind or place.";

    @Procedure(name = "graphad.signals.stream", mode = Mode.READ)
    @Description(SIGNALS + " Gives a row per node.")
    public Stream<Rows.Signals> signalsStream(@Name(value = KEYS, defaultValue = "{}") Map<String, Object> keys) {
        return call("signals.stream", keys, Rows.Signals.class);
    }

    @Procedure(name = "graphad.signals.stats", mode = Mode.READ)
    @Description(SIGNALS + STATS)
    public Stream<Rows.Stats> signalsStats(@Name(value = KEYS, defaultValue = "{}") Map<String, Object> keys) {
        return call("signals.stats", keys, Rows.Stats.class);
    }

    @Procedure(name = "graphad.signals.write", mode = Mode.SCHEMA)
    @Description(SIGNALS + WRITE)
    public Stream<Rows.Written> signalsWrite(@Name(value = KEYS, defaultValue = "{}") Map<String, Object> keys) {
        return call("signals.write", keys, Rows.Written.class);
    }

    private static final String GRAMMAR = "Finds the rules that the graph is made of.";

    @Procedure(name = "graphad.grammar.stream", mode = Mode.READ)
    @Description(GRAMMAR + " Gives a row per node.")
    public Stream<Rows.Grammar> grammarStream(@Name(value = KEYS, defaultValue = "{}") Map<String, Object> keys) {
        return call("grammar.stream", keys, Rows.Grammar.class);
    }

    @Procedure(name = "graphad.grammar.stats", mode = Mode.READ)
    @Description(GRAMMAR + STATS)
    public Stream<Rows.Stats> grammarStats(@Name(value = KEYS, defaultValue = "{}") Map<String, Object> keys) {
        return call("grammar.stats", keys, Rows.Stats.class);
    }

    @Procedure(name = "graphad.grammar.write", mode = Mode.SCHEMA)
    @Description(GRAMMAR + WRITE)
    public Stream<Rows.Written> grammarWrite(@Name(value = KEYS, defaultValue = "{}") Map<String, Object> keys) {
        return call("grammar.write", keys, Rows.Written.class);
    }

    private static final String CLASSIFIER = "Learns from known anomalies.";

    @Procedure(name = "graphad.classifier.stream", mode = Mode.READ)
    @Description(CLASSIFIER + " Gives a row per node.")
    public Stream<Rows.Classifier> classifierStream(@Name(value = KEYS, defaultValue = "{}") Map<String, Object> keys) {
        return call("classifier.stream", keys, Rows.Classifier.class);
    }

    @Procedure(name = "graphad.classifier.stats", mode = Mode.READ)
    @Description(CLASSIFIER + STATS)
    public Stream<Rows.Stats> classifierStats(@Name(value = KEYS, defaultValue = "{}") Map<String, Object> keys) {
        return call("classifier.stats", keys, Rows.Stats.class);
    }

    @Procedure(name = "graphad.classifier.write", mode = Mode.SCHEMA)
    @Description(CLASSIFIER + WRITE)
    public Stream<Rows.Written> classifierWrite(@Name(value = KEYS, defaultValue = "{}") Map<String, Object> keys) {
        return call("classifier.write", keys, Rows.Written.class);
    }

    private static final String EDGES = "Scores relationships.";

    @Procedure(name = "graphad.edges.stream", mode = Mode.READ)
    @Description(EDGES + " Gives a row per relationship.")
    public Stream<Rows.Edge> edgesStream(@Name(value = KEYS, defaultValue = "{}") Map<String, Object> keys) {
        return call("edges.stream", keys, Rows.Edge.class);
    }

    @Procedure(name = "graphad.edges.stats", mode = Mode.READ)
    @Description(EDGES + STATS)
    public Stream<Rows.Stats> edgesStats(@Name(value = KEYS, defaultValue = "{}") Map<String, Object> keys) {
        return call("edges.stats", keys, Rows.Stats.class);
    }

    @Procedure(name = "graphad.edges.write", mode = Mode.SCHEMA)
    @Description(EDGES + WRITE)
    public Stream<Rows.Written> edgesWrite(@Name(value = KEYS, defaultValue = "{}") Map<String, Object> keys) {
        return call("edges.write", keys, Rows.Written.class);
    }

    private static final String GROUPS = "Finds dense groups.";

    @Procedure(name = "graphad.groups.stream", mode = Mode.READ)
    @Description(GROUPS + " Gives a row per finding.")
    public Stream<Rows.Finding> groupsStream(@Name(value = KEYS, defaultValue = "{}") Map<String, Object> keys) {
        return call("groups.stream", keys, Rows.Finding.class);
    }

    @Procedure(name = "graphad.groups.stats", mode = Mode.READ)
    @Description(GROUPS + STATS)
    public Stream<Rows.Stats> groupsStats(@Name(value = KEYS, defaultValue = "{}") Map<String, Object> keys) {
        return call("groups.stats", keys, Rows.Stats.class);
    }

    @Procedure(name = "graphad.groups.write", mode = Mode.SCHEMA)
    @Description(GROUPS + WRITE)
    public Stream<Rows.Written> groupsWrite(@Name(value = KEYS, defaultValue = "{}") Map<String, Object> keys) {
        return call("groups.write", keys, Rows.Written.class);
    }

    private static final String FLOWS = "Finds money that is passed on.";

    @Procedure(name = "graphad.flows.stream", mode = Mode.READ)
    @Description(FLOWS + " Gives a row per finding.")
    public Stream<Rows.Finding> flowsStream(@Name(value = KEYS, defaultValue = "{}") Map<String, Object> keys) {
        return call("flows.stream", keys, Rows.Finding.class);
    }

    @Procedure(name = "graphad.flows.stats", mode = Mode.READ)
    @Description(FLOWS + STATS)
    public Stream<Rows.Stats> flowsStats(@Name(value = KEYS, defaultValue = "{}") Map<String, Object> keys) {
        return call("flows.stats", keys, Rows.Stats.class);
    }

    @Procedure(name = "graphad.flows.write", mode = Mode.SCHEMA)
    @Description(FLOWS + WRITE)
    public Stream<Rows.Written> flowsWrite(@Name(value = KEYS, defaultValue = "{}") Map<String, Object> keys) {
        return call("flows.write", keys, Rows.Written.class);
    }

    private static final String CHANGES = "Compares each node with its own past.";

    @Procedure(name = "graphad.changes.stream", mode = Mode.READ)
    @Description(CHANGES + " Gives a row per finding.")
    public Stream<Rows.Period> changesStream(@Name(value = KEYS, defaultValue = "{}") Map<String, Object> keys) {
        return call("changes.stream", keys, Rows.Period.class);
    }

    @Procedure(name = "graphad.changes.stats", mode = Mode.READ)
    @Description(CHANGES + STATS)
    public Stream<Rows.Stats> changesStats(@Name(value = KEYS, defaultValue = "{}") Map<String, Object> keys) {
        return call("changes.stats", keys, Rows.Stats.class);
    }

    @Procedure(name = "graphad.changes.write", mode = Mode.SCHEMA)
    @Description(CHANGES + WRITE)
    public Stream<Rows.Written> changesWrite(@Name(value = KEYS, defaultValue = "{}") Map<String, Object> keys) {
        return call("changes.write", keys, Rows.Written.class);
    }

    private static final String SNAPSHOTS = "Scores whole graphs, such as weeks.";

    @Procedure(name = "graphad.snapshots.stream", mode = Mode.READ)
    @Description(SNAPSHOTS + " Gives a row per finding.")
    public Stream<Rows.Period> snapshotsStream(@Name(value = KEYS, defaultValue = "{}") Map<String, Object> keys) {
        return call("snapshots.stream", keys, Rows.Period.class);
    }

    @Procedure(name = "graphad.snapshots.stats", mode = Mode.READ)
    @Description(SNAPSHOTS + STATS)
    public Stream<Rows.Stats> snapshotsStats(@Name(value = KEYS, defaultValue = "{}") Map<String, Object> keys) {
        return call("snapshots.stats", keys, Rows.Stats.class);
    }

    @Procedure(name = "graphad.snapshots.write", mode = Mode.SCHEMA)
    @Description(SNAPSHOTS + WRITE)
    public Stream<Rows.Written> snapshotsWrite(@Name(value = KEYS, defaultValue = "{}") Map<String, Object> keys) {
        return call("snapshots.write", keys, Rows.Written.class);
    }
}

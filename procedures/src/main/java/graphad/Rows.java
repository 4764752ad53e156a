package graphad;

import java.lang.reflect.Constructor;
import java.lang.reflect.RecordComponent;
import java.time.ZonedDateTime;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.neo4j.graphdb.Node;
import org.neo4j.graphdb.Path;
import org.neo4j.graphdb.Relationship;

/** The columns that the procedures yield. Neo4j needs them as types, and they are filled in by name. */
public final class Rows {
    public record Analysis(Node node, Double score, Boolean flagged, String reason, Double oddballScore,
            String oddballPattern, Double doneScore, Double doneStructure, Double doneAttribute, Double doneCombined,
            Double signalsScore, Double edgesScore, Double groupsScore, Double flowsScore, Double changesScore,
            Double snapshotsScore, Double probability, String probabilityFeatures, String ruleId,
            List<String> ruleIds, String subgraphId, Map<String, Object> more) {}

    public record Oddball(Node node, Double oddballScore, String oddballPattern, Map<String, Object> more) {}

    public record Done(Node node, Double doneScore, Double doneStructure, Double doneAttribute, Double doneCombined,
            Map<String, Object> more) {}

    public record Signals(Node node, Double signalsScore, Map<String, Object> more) {}

    public record Grammar(Node node, String ruleId, List<String> ruleIds, String subgraphId, Map<String, Object> more) {}

    public record Classifier(Node node, Double probability, String probabilityFeatures, Map<String, Object> more) {}

    public record Edge(Relationship relationship, Node source, Node target, Double score, Boolean flagged,
            String pattern, String reason, Map<String, Object> more) {}

    public record Finding(List<Node> members, List<Relationship> relationships, Double score, Boolean flagged,
            String pattern, String reason, Map<String, Object> more) {}

    public record Period(Object start, Object end, List<Node> members, List<Relationship> relationships, Double score,
            Boolean flagged, String pattern, String reason, Map<String, Object> more) {}

    public record Stats(Long nodeCount, Long relationshipCount, Long flaggedCount, Long caseCount, Long ruleCount,
            Map<String, Object> scoreDistribution, List<String> notes, Long preProcessingMillis, Long computeMillis,
            Map<String, Object> configuration) {}

    public record Written(String jobId, String status, String runId, Long nodeCount, Long relationshipCount,
            Long flaggedCount, Long caseCount, Long ruleCount, Map<String, Object> scoreDistribution,
            Long nodePropertiesWritten, Long nodesWritten, Long nodesUnchanged, Long nodesSkipped, List<String> notes,
            Long preProcessingMillis, Long computeMillis, Long writeMillis, Map<String, Object> configuration) {}

    public record Estimate(Long nodeCount, Long relationshipCount, String requiredMemory, Long bytesRequired,
            Long bytesAvailable, Boolean fits) {}

    public record Option(String method, String key, Object defaultValue, String description) {}

    public record Cleared(Long nodesCleared, Long runsRemoved, Long verdictsKept, String message) {}

    public record Version(String plugin, String worker, String problem) {}

    public record Progress(String jobId, String procedure, String status, String step, Double progress,
            ZonedDateTime started, Map<String, Object> summary, String error) {}

    public record Top(Node node, Object id, Double score, Boolean flagged, String reason, String ruleId,
            String subgraphId) {}

    public record Explained(String ruleId, String rule, String subgraphId, Object source, Object target, String type,
            Object weight, Object time, List<Path> paths) {}

    public record Similar(String ruleId, String subgraphId, Double score, List<Object> members, List<Path> paths) {}

    public record Any(Map<String, Object> row) {}

    private Rows() {}

    static List<String> columns(Class<? extends Record> type) {
        return Arrays.stream(type.getRecordComponents()).map(RecordComponent::getName).toList();
    }

    static <Row extends Record> Stream<Row> of(Class<Row> type, Stream<Map<String, Object>> rows) {
        Constructor<?> constructor = type.getConstructors()[0];
        List<String> columns = columns(type);
        return rows.map(row -> {
            try {
                return type.cast(constructor.newInstance(columns.stream().map(row::get).toArray()));
            } catch (ReflectiveOperationException | IllegalArgumentException error) {
                throw new Failure("A row does not fit the columns " + columns + ".");
            }
        });
    }
}

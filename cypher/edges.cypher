// The flagged relationships, highest score first, with their real paths.
// $type = "": only those of this type
// $limit = 20: how many
// Phrase: Flagged relationships
CALL () {
  // <flagged>
  MATCH path = (source)-[via]->(target) WHERE via.graphadEdgeReason IS NOT NULL
  RETURN source, target, via, type(via) AS type, null AS weight, null AS time, [path] AS paths
  // </flagged>
}
WITH * WHERE $type IN ['', type]
RETURN elementId(source) AS source, elementId(target) AS target, type, weight, time,
       coalesce(via.graphadTransferScore, via.graphadScore) AS score,
       via.graphadEdgeReason AS reason, paths
ORDER BY score DESC, source, target, time, weight LIMIT toInteger($limit)

// The edges among a node and its neighbours, with their real paths.
// $id: the node's id
// $limit = 100: how many neighbours, highest score first
// Phrase: Egonet of $id
// Action: Show egonet
WITH [$id] AS ids
CALL (ids) {
  // <nodes>
  MATCH (run:GraphadRun {prefix: 'graphad'})
  UNWIND run.keys + [''] AS key
  WITH ids, collect(DISTINCT key) AS keys
  MATCH (node)
  UNWIND [id IN ids WHERE elementId(node) = id
          OR any(key IN keys WHERE toStringOrNull(node[key]) = toString(id))] AS id
  RETURN id, node
  // </nodes>
}
CALL (node) {
  CALL (node) {
    // <edges>
    MATCH path = (source)-[via]->(target)
    WHERE elementId(source) = elementId(node)
      AND NOT type(via) STARTS WITH 'GRAPHAD_'
    RETURN source, target, via, type(via) AS type, null AS weight, null AS time, [path] AS paths
    // </edges>
    UNION ALL
    // <edges>
    MATCH path = (source)-[via]->(target)
    WHERE elementId(target) = elementId(node)
      AND NOT type(via) STARTS WITH 'GRAPHAD_'
    RETURN source, target, via, type(via) AS type, null AS weight, null AS time, [path] AS paths
    // </edges>
  }
  UNWIND [source, target] AS other
  WITH DISTINCT other WHERE other <> node
  WITH other ORDER BY coalesce(other.graphadScore, 0) DESC, elementId(other)
  LIMIT toInteger($limit)
  RETURN collect(other) AS neighbours
}
WITH neighbours + node AS members
CALL (members) {
  // <edges>
  MATCH path = (source)-[via]->(target)
  WHERE elementId(source) IN [each IN members | elementId(each)] AND target IN members
    AND NOT type(via) STARTS WITH 'GRAPHAD_'
  RETURN source, target, via, type(via) AS type, null AS weight, null AS time, [path] AS paths
  // </edges>
}
RETURN elementId(source) AS source, elementId(target) AS target, type, weight, time, paths
ORDER BY time, source, target, weight, type

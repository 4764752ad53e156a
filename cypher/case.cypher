// One case: its evidence as it was, with today's paths, then any members outside the evidence.
// $id: the case's id
// Phrase: Evidence of case $id
// Action: Show evidence
MATCH (it:GraphadCase {prefix: 'graphad', caseId: $id})
WITH it, it.evidenceSources + it.evidenceTargets AS linked
WITH it, linked, COLLECT { UNWIND it.members + linked AS id RETURN DISTINCT id } AS ids
CALL (ids) {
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
  RETURN collect({id: id, node: node}) AS named
}
WITH it, linked, named, [row IN range(0, size(it.evidenceSources) - 1) | {
  row: row,
  source: [each IN named WHERE each.id = it.evidenceSources[row]][0].node,
  target: [each IN named WHERE each.id = it.evidenceTargets[row]][0].node,
  type: it.evidenceTypes[row],
  weight: toFloatOrNull(it.evidenceWeights[row]),
  time: CASE WHEN it.evidenceTimes[row] ENDS WITH 'Z' THEN datetime(it.evidenceTimes[row])
             ELSE toFloatOrNull(it.evidenceTimes[row]) END
}] AS edges
CALL (it, linked, named, edges) {
  CALL (edges) {
    CALL (edges) {
      // <like>
      UNWIND edges AS edge
      WITH edge, edge.source AS source, edge.target AS target
      MATCH path = (source)-[via]->(target) WHERE type(via) = edge.type
      RETURN edge, [path] AS paths
      // </like>
    }
    UNWIND paths AS path
    RETURN collect({row: edge.row, path: path}) AS found
  }
  UNWIND edges AS edge
  RETURN edge.row AS row, it.evidenceSources[edge.row] AS source,
         it.evidenceTargets[edge.row] AS target, edge.type AS type, edge.weight AS weight,
         edge.time AS time, [each IN found WHERE each.row = edge.row | each.path] AS paths
  UNION ALL
  UNWIND [id IN it.members WHERE NOT id IN linked | {id: id}] + named AS each
  WITH each.id AS id, head(collect(each.node)) AS member WHERE NOT id IN linked
  RETURN null AS row, id AS source, null AS target, null AS type, null AS weight, null AS time,
         COLLECT { MATCH path = (member) RETURN path } AS paths
}
RETURN it.method AS method, it.pattern AS pattern, source, target, type, weight, time, paths
ORDER BY method, row, source

// Why a node was flagged: its score and reason, its cases, then each method's score.
// $id: the node's id
// Phrase: Why is $id flagged
// Action: Show its cases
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
WITH node, [id, toString(elementId(node))] AS names
CALL (node, names) {
  UNWIND [key IN keys(node) WHERE key =~ 'graphad' + '([A-Z][a-z]+)?Score'] AS key
  WITH left(key, size(key) - size('Score')) AS own
  WITH own, toLower(substring(own, size('graphad'))) AS method
  RETURN CASE method WHEN '' THEN 0 ELSE 2 END AS part,
         CASE method WHEN '' THEN 'combined' ELSE method END AS method, node AS it,
         node[own + 'Score'] AS score, node[own + 'Pattern'] AS pattern,
         node[own + 'Reason'] AS reason, null AS case_id, null AS verdict
  UNION ALL
  MATCH (it:GraphadCase {prefix: 'graphad'})
  WHERE any(member IN it.members WHERE toString(member) IN names)
  RETURN 1 AS part, it.method AS method, it, it.score AS score, it.pattern AS pattern,
         it.reason AS reason, it.caseId AS case_id, it.verdict AS verdict
}
RETURN method, score, pattern, reason, case_id, verdict, it AS node
ORDER BY part, score DESC, method, case_id

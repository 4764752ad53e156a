// The larger subgraph that holds a node's own: a row for each edge, with its real paths.
// $id: the node's id
// $levels = 1: how far outwards to go
// $limit = 1000: how many edges
// Phrase: Zoom out from $id
// Phrase: Zoom out $levels levels from $id
// Action: Zoom out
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
MATCH (rule:GraphadRule {prefix: 'graphad', ruleId: node.graphadRuleIds[toInteger($levels)]})
WITH rule, split(node.graphadSubgraphId, '/')[..-1 - toInteger($levels)] AS steps
WITH rule, [reduce(id = '', step IN steps | id + step + '/')] AS subgraphs
CALL (subgraphs) {
  // <within>
  UNWIND subgraphs AS subgraph
  MATCH (source) WHERE source.graphadSubgraphId STARTS WITH subgraph
  MATCH path = (source)-[via]->(target) WHERE target.graphadSubgraphId STARTS WITH subgraph
  RETURN subgraph, source, target, type(via) AS type, null AS weight, null AS time, [path] AS paths
  // </within>
}
RETURN rule.ruleId AS rule_id, rule.name AS rule, subgraph AS subgraph_id,
       elementId(source) AS source, elementId(target) AS target, type, weight, time, paths
ORDER BY time, source, target, weight, type LIMIT toInteger($limit)

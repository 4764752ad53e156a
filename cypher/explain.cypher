// A node's rule and the subgraph that it covers: a row for each edge, with its real paths.
// $id: the node's id
// Phrase: Explain $id
// Action: Explain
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
MATCH (rule:GraphadRule {prefix: 'graphad', ruleId: node.graphadRuleId})
WITH rule, [node.graphadSubgraphId] AS subgraphs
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
ORDER BY time, source, target, weight, type

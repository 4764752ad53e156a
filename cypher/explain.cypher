// A node's rule and the subgraph that it covers: a row for each edge, with its real paths.
// $id: the node's key
// <find>
MATCH (node) WHERE node.graphadSubgraphId IS NOT NULL
  AND (elementId(node) = $id OR any(key IN keys(node) WHERE node[key] = $id))
// </find>
WITH node, [node.graphadSubgraphId] AS subgraphs
OPTIONAL MATCH (rule:GraphadRule {prefix: 'graphad', ruleId: node.graphadRuleId})
OPTIONAL CALL (subgraphs) {
  // <edges>
  UNWIND subgraphs AS subgraph
  MATCH path = (source)-[via]->(target)
  WHERE source.graphadSubgraphId STARTS WITH subgraph
    AND target.graphadSubgraphId STARTS WITH subgraph
  RETURN subgraph, source, target, type(via) AS type, null AS weight, null AS time, [path] AS paths
  // </edges>
}
RETURN rule.ruleId AS rule_id, rule.name AS rule, node.graphadSubgraphId AS subgraph_id,
       elementId(source) AS source, elementId(target) AS target, type, weight, time, paths
ORDER BY time, source, target, weight

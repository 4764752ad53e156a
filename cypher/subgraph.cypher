// One covered subgraph: a row for each edge, with its real paths.
// $subgraph: the subgraph's id
// $limit = 1000: how many edges
// Phrase: Subgraph $subgraph
MATCH (member/*labels*/)
WHERE member.graphadSubgraphId STARTS WITH $subgraph AND $subgraph ENDS WITH '/'
WITH member.graphadRuleIds[1 - size(split($subgraph, '/'))] AS rule_id LIMIT 1
MATCH (rule:GraphadRule {prefix: 'graphad', ruleId: rule_id})
WITH rule, [$subgraph] AS subgraphs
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

// The subgraphs that a rule covers, highest score first.
// $rule: the rule's id
// $limit = 10: how many, of the 100 that are stored for each rule
// Phrase: Instances of rule $rule
// Action: Show instances
MATCH (rule:GraphadRule {prefix: 'graphad', ruleId: $rule})
WITH rule, rule.topInstances[..toInteger($limit)] AS subgraphs
CALL (subgraphs) {
  CALL (subgraphs) {
    // <within>
    UNWIND subgraphs AS subgraph
    MATCH (source) WHERE source.graphadSubgraphId STARTS WITH subgraph
    MATCH path = (source)-[via]->(target) WHERE target.graphadSubgraphId STARTS WITH subgraph
    RETURN subgraph, source, target, type(via) AS type, null AS weight, null AS time,
           [path] AS paths
    // </within>
  }
  UNWIND paths AS path
  RETURN collect({subgraph: subgraph, path: path}) AS found
}
UNWIND subgraphs AS subgraph
CALL (subgraph) {
  MATCH (member/*labels*/) WHERE member.graphadSubgraphId STARTS WITH subgraph
  WITH member, elementId(member) AS id ORDER BY id
  RETURN coalesce(max(member.graphadScore), 0.0) AS score, collect(id) AS members
}
RETURN rule.ruleId AS rule_id, subgraph AS subgraph_id, score, members,
       [each IN found WHERE each.subgraph = subgraph | each.path] AS paths
ORDER BY score DESC, subgraph_id

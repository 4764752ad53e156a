// The other subgraphs that a node's rule covers, highest score first.
// $id: the node's key
// $limit = 10: how many
// <find>
MATCH (node) WHERE node.graphadSubgraphId IS NOT NULL
  AND (elementId(node) = $id OR any(key IN keys(node) WHERE node[key] = $id))
// </find>
MATCH (rule:GraphadRule {prefix: 'graphad', ruleId: node.graphadRuleId})
WITH rule, [other IN rule.topInstances WHERE other <> node.graphadSubgraphId][..$limit] AS subgraphs
CALL (subgraphs) {
  OPTIONAL CALL (subgraphs) {
    // <edges>
    UNWIND subgraphs AS subgraph
    MATCH path = (source)-[via]->(target)
    WHERE source.graphadSubgraphId STARTS WITH subgraph
      AND target.graphadSubgraphId STARTS WITH subgraph
    RETURN subgraph, source, target, [path] AS paths
    // </edges>
  }
  UNWIND paths AS path
  RETURN collect({subgraph: subgraph, path: path}) AS found
}
UNWIND subgraphs AS subgraph
MATCH (member/*labels*/) WHERE member.graphadSubgraphId STARTS WITH subgraph
WITH rule, found, subgraph, member, elementId(member) AS id ORDER BY id
WITH rule, found, subgraph, max(member.graphadScore) AS score, collect(id) AS members
RETURN rule.ruleId AS rule_id, subgraph AS subgraph_id, score, members,
       [each IN found WHERE each.subgraph = subgraph | each.path] AS paths
ORDER BY score DESC, subgraph_id

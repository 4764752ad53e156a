// The subgraphs directly inside one, highest score first.
// $subgraph: the subgraph's id
// $limit = 20: how many
// Phrase: Parts of subgraph $subgraph
MATCH (member/*labels*/)
WHERE member.graphadSubgraphId STARTS WITH $subgraph AND $subgraph ENDS WITH '/'
  AND member.graphadSubgraphId <> $subgraph
WITH member, size(split($subgraph, '/')) AS depth
WITH DISTINCT $subgraph + split(member.graphadSubgraphId, '/')[depth - 1] + '/' AS subgraph,
     member.graphadRuleIds[-depth] AS rule_id
MATCH (rule:GraphadRule {prefix: 'graphad', ruleId: rule_id})
CALL (subgraph) {
  MATCH (member/*labels*/) WHERE member.graphadSubgraphId STARTS WITH subgraph
  WITH member, elementId(member) AS id ORDER BY id
  RETURN coalesce(max(member.graphadScore), 0.0) AS score, collect(id) AS members
}
WITH rule, subgraph, score, members
ORDER BY score DESC, subgraph LIMIT toInteger($limit)
WITH collect({rule: rule, subgraph: subgraph, score: score, members: members}) AS rows
WITH rows, [row IN rows | row.subgraph] AS subgraphs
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
UNWIND rows AS row
RETURN row.rule.ruleId AS rule_id, row.rule.name AS rule, row.subgraph AS subgraph_id,
       row.score AS score, row.members AS members,
       [each IN found WHERE each.subgraph = row.subgraph | each.path] AS paths
ORDER BY score DESC, subgraph_id

// Unreviewed subgraphs under a rule that is significant, or that covers a confirmed case.
// $limit = 20: how many, highest score first
// Phrase: Unreviewed leads
CALL () {
  MATCH (it:GraphadCase {prefix: 'graphad'}) WHERE it.verdict IN ['confirmed', 'dismissed']
  RETURN collect(it.subgraphId) AS judged, collect(it.lead) AS judged_leads,
         collect(CASE it.verdict WHEN 'confirmed' THEN it.ruleId END) AS confirmed
}
MATCH (rule:GraphadRule {prefix: 'graphad'}) WHERE rule.significant OR rule.ruleId IN confirmed
UNWIND coalesce(rule.leadInstances, rule.topInstances) AS subgraph
WITH * WHERE none(each IN judged WHERE subgraph STARTS WITH each)
CALL (subgraph) {
  MATCH (member/*labels*/) WHERE member.graphadSubgraphId STARTS WITH subgraph
  WITH member, elementId(member) AS id ORDER BY id
  RETURN coalesce(max(member.graphadScore), 0.0) AS score, collect(id) AS members
}
WITH * WHERE none(member IN members WHERE member IN judged_leads)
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

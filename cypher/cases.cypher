// The findings to review, highest score first.
// $method = "": only those of this method, such as flows
// $pattern = "": only those with this pattern, such as round_trip
// $member = "": only those that the node with this id is part of
// $limit = 20: how many
MATCH (node:GraphadCase {prefix: 'graphad'})
WHERE $method IN ['', node.method] AND $pattern IN ['', node.pattern]
  AND ($member = '' OR toString($member) IN toStringList(node.members))
RETURN node.caseId AS case_id, node.method AS method, node.pattern AS pattern, node.score AS score,
       node.reason AS reason, node.lead AS lead, size(node.members) AS size,
       node.relationships AS relationships, node.verdict AS verdict, node
ORDER BY score DESC, case_id LIMIT $limit

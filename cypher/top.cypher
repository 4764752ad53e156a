// The nodes with the highest scores.
// $limit = 10: how many
MATCH (node/*labels*/)
WHERE node.graphadScore IS NOT NULL
WITH node ORDER BY node.graphadScore DESC LIMIT $limit
RETURN elementId(node) AS id, node.graphadScore AS score, node.graphadFlagged AS flagged,
       node.graphadReason AS reason, node.graphadRuleId AS rule_id,
       node.graphadSubgraphId AS subgraph_id, node

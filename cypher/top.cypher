// The nodes with the highest scores.
// $limit = 10: how many
// $label = "": only those with this label
// Phrase: Top anomalies
// Phrase: Top $limit anomalies
// Phrase: Top anomalies with label $label
CALL () {
  // <each>
  MATCH (node/*labels*/)
  WHERE node.graphadScore IS NOT NULL AND $label IN [''] + labels(node)
  RETURN node ORDER BY node.graphadScore DESC, elementId(node) LIMIT toInteger($limit)
  // </each>
}
RETURN elementId(node) AS id, node.graphadScore AS score, node.graphadFlagged AS flagged,
       node.graphadReason AS reason, node.graphadRuleId AS rule_id,
       node.graphadSubgraphId AS subgraph_id, node
ORDER BY score DESC, id LIMIT toInteger($limit)

// The nodes that one method scores highest.
// $method: the method, such as oddball
// $pattern = "": only those that it gives this pattern, such as star
// $limit = 10: how many
// Phrase: Top anomalies by method $method
// Phrase: Top anomalies with pattern $pattern {"method": "oddball"}
WITH 'graphad' + toUpper(left($method, 1)) + substring($method, 1) AS own
MATCH (node/*labels*/)
WHERE $method <> '' AND node[own + 'Score'] IS NOT NULL AND $pattern IN ['', node[own + 'Pattern']]
RETURN elementId(node) AS id, node[own + 'Score'] AS score, node[own + 'Pattern'] AS pattern,
       node.graphadFlagged AS flagged, node.graphadReason AS reason, node
ORDER BY score DESC, id LIMIT toInteger($limit)

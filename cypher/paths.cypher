// A shortest path between each two of the top flagged nodes, in either direction.
// $limit = 10: how many nodes
// $steps = 4: the most relationships in a path, up to 6
// Phrase: Paths between flagged nodes
CALL () {
  // <each>
  MATCH (node/*labels*/) WHERE node.graphadScore IS NOT NULL
  RETURN node ORDER BY node.graphadScore DESC, elementId(node) LIMIT toInteger($limit)
  // </each>
}
WITH node WHERE coalesce(node.graphadFlagged, true)
WITH node ORDER BY node.graphadScore DESC, elementId(node) LIMIT toInteger($limit)
WITH collect(node) AS flagged
UNWIND range(0, size(flagged) - 2) AS place
UNWIND flagged[place + 1..] AS target
WITH flagged[place] AS source, target
CALL (source, target) {
  MATCH path = shortestPath((source)-[/*types*/*..6]-(target))
  WHERE none(via IN relationships(path) WHERE type(via) STARTS WITH 'GRAPHAD_')
  RETURN path LIMIT 1
}
WITH * WHERE length(path) <= $steps
RETURN elementId(source) AS source, elementId(target) AS target, length(path) AS steps,
       [each IN nodes(path)[1..-1] | coalesce(elementId(each), labels(each)[0])] AS through,
       [path] AS paths
ORDER BY steps, source, target

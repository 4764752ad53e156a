// How many nodes score in each tenth of the range, and how many of those are flagged.
// Phrase: Score distribution
MATCH (node/*labels*/) WHERE node.graphadScore IS NOT NULL
WITH max(node.graphadScore) AS highest
WITH CASE WHEN highest > 1 THEN highest ELSE 1.0 END AS span
CALL (span) {
  MATCH (node/*labels*/) WHERE node.graphadScore IS NOT NULL
  WITH node, toInteger(10 * node.graphadScore / span) AS tenth
  RETURN CASE WHEN tenth > 9 THEN 9 ELSE tenth END AS tenth, count(*) AS nodes,
         count(CASE WHEN node.graphadFlagged THEN 1 END) AS flagged
  UNION ALL
  UNWIND range(0, 9) AS tenth
  RETURN tenth, 0 AS nodes, 0 AS flagged
}
RETURN tenth * span / 10 AS low, (tenth + 1) * span / 10 AS high, sum(nodes) AS nodes,
       sum(flagged) AS flagged
ORDER BY low

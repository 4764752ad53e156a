// The cases, highest score first, with their verdicts.
// $state (current|open|new|judged|confirmed|dismissed) = "current": current is all but dismissed
// $method = "": only those of this method, such as flows
// $pattern = "": only those with this pattern, such as round_trip
// $member = "": only those that the node with this id is part of
// $limit = 20: how many
// Phrase: Open cases {"state": "open"}
// Phrase: New cases {"state": "new"}
// Phrase: Judged cases {"state": "judged"}
// Phrase: Cases of method $method
// Phrase: Cases with pattern $pattern
CALL () {
  MATCH (run:GraphadRun {prefix: 'graphad'}) WHERE run.caseMethods <> []
  RETURN max(run.startedAt) AS last_run
}
MATCH (node:GraphadCase {prefix: 'graphad'})
WHERE $method IN ['', node.method] AND $pattern IN ['', node.pattern]
  AND ($member = '' OR toString($member) IN toStringList(node.members))
  AND $state IN CASE WHEN node.verdict = 'dismissed' THEN ['judged', 'dismissed']
                     WHEN node.verdict = 'reopened' THEN ['current', 'open', 'judged']
                     WHEN node.verdict IS NOT NULL THEN ['current', 'judged', node.verdict]
                     WHEN node.firstSeen >= last_run THEN ['current', 'open', 'new']
                     ELSE ['current', 'open'] END
RETURN node.caseId AS case_id, node.method AS method, node.pattern AS pattern, node.score AS score,
       node.reason AS reason, node.lead AS lead, size(node.members) AS size,
       node.relationships AS relationships, node.verdict AS verdict, node.verdictBy AS verdict_by,
       node.verdictAt AS verdict_at, node.verdictNote AS verdict_note,
       node.previousId AS previous_id, node
ORDER BY score DESC, case_id LIMIT toInteger($limit)

// Record a verdict on a case. The one before it, if any, moves to the case's past verdicts.
// Writes.
// $id: the case's id
// $verdict (confirmed|dismissed|reopened): what the review found; reopened takes a verdict back
// $by: who reviewed it
// $note = "": why
// Phrase: Mark case $id as $verdict by $by because $note
// Action: Mark as reviewed: confirmed {"verdict": "confirmed"}
// Action: Mark as reviewed: dismissed {"verdict": "dismissed"}
MATCH (node:GraphadCase {prefix: 'graphad', caseId: $id})
WHERE $verdict IN ['confirmed', 'dismissed', 'reopened'] AND trim($by) <> ''
// Taking the lock first keeps two verdicts at the same moment from overwriting each other.
SET node.caseId = $id
WITH node, node {.verdict, .verdictBy, .verdictAt, .verdictNote} AS old,
     [$verdict, $by, coalesce($note, '')] AS new
WITH *, coalesce([old.verdict, old.verdictBy, old.verdictNote] <> new, true) AS differs
FOREACH (_ IN CASE WHEN differs AND old.verdict IS NOT NULL THEN [1] END |
  SET node.pastVerdicts = coalesce(node.pastVerdicts, []) + toString(old.verdict),
      node.pastVerdictBy = coalesce(node.pastVerdictBy, []) + coalesce(toString(old.verdictBy), ''),
      node.pastVerdictAt = coalesce(node.pastVerdictAt, []) + coalesce(toString(old.verdictAt), ''),
      node.pastVerdictNotes =
        coalesce(node.pastVerdictNotes, []) + coalesce(toString(old.verdictNote), ''))
FOREACH (_ IN CASE WHEN differs THEN [1] END |
  SET node.verdict = new[0], node.verdictBy = new[1], node.verdictNote = new[2],
      node.verdictAt = datetime.realtime())
RETURN node.caseId AS case_id, node.name AS name, node.verdict AS verdict,
       node.verdictBy AS verdict_by, node.verdictAt AS verdict_at, node.verdictNote AS verdict_note,
       coalesce(node.pastVerdicts, []) AS past_verdicts, node

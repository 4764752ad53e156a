// The runs that stored results, newest first.
// $limit = 20: how many
// Phrase: Run history
MATCH (run:GraphadRun {prefix: 'graphad'})
RETURN run.runId AS run_id, run.method AS method, run.status AS status, run.startedAt AS started,
       run.scope AS scope, run.nodesWritten + run.nodesUnchanged AS nodes,
       run.nodesWritten AS changed, run.version AS version
ORDER BY started DESC LIMIT toInteger($limit)

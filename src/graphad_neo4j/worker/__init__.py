"""The counterpart of the Cypher procedures: it computes, and has the plugin run its statements."""

"""Everything that speaks Cypher: reading projections, writing results, and templates."""

"""Ways to look at results: the report, notebooks, Bloom and Neo4j Browser."""

# Neo4j with the graphad plugin, and its worker. See docs/docker.md.
name: graphad

x-secret: &secret
  GRAPHAD_WORKER_SECRET: ${GRAPHAD_WORKER_SECRET:?set it in .env to 32 or more random characters}

services:
  neo4j:
    build:
      context: .
      target: neo4j-plugin
      args:
        NEO4J_VERSION: ${GRAPHAD_NEO4J_VERSION:-2026.08}
    environment:
      <<: *secret
      NEO4J_AUTH: neo4j/${NEO4J_PASSWORD:?set it in .env to 8 or more characters, without a slash}
      NEO4J_server_bolt_advertised__address: 127.0.0.1:${GRAPHAD_BOLT_PORT:-7687}
    ports:
      - 127.0.0.1:${GRAPHAD_HTTP_PORT:-7474}:7474
      - 127.0.0.1:${GRAPHAD_BOLT_PORT:-7687}:7687
    volumes:
      - data:/data
      - logs:/logs
    stop_grace_period: 2m
    healthcheck:
      test: [CMD, wget, --quiet, --output-document=/dev/null, "http://127.0.0.1:7474"]
      interval: 10s
      start_period: 5m

  worker:
    build:
      context: .
      target: worker
    init: true
    # In Neo4j's own network namespace the worker listens on loopback, out of others' reach.
    network_mode: service:neo4j
    depends_on:
      neo4j:
        condition: service_started
        restart: true
    environment: *secret
    volumes:
      - kernels:/home/graphad/.cache
    healthcheck:
      test: [CMD, graphad, serve, --check]
      interval: 10s
      start_period: 5m

volumes:
  data:
  logs:
  kernels: # compiled once, at their first use

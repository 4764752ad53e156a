# Two images, which docker-compose.yml starts together: --target neo4j-plugin and --target worker.
ARG NEO4J_VERSION=2026.08

FROM python:3.11-slim AS wheel
WORKDIR /source
COPY . .
RUN pip wheel --no-deps --wheel-dir /wheel . && python -m zipfile -e /wheel/*.whl /unpacked

# Settings differ by version, and Neo4j stops at one that it does not know.
FROM neo4j:5.26.30 AS neo4j-5.26

FROM neo4j:2026.08.1 AS neo4j-2026.08
ENV NEO4J_dbms_fleet__manager_enabled=false \
    NEO4J_server_fleet__discovery_enabled=false

FROM neo4j-${NEO4J_VERSION} AS neo4j-plugin
ENV NEO4J_dbms_usage__report_enabled=false \
    NEO4J_client_allow__telemetry=false \
    NEO4J_server_bolt_telemetry_enabled=false
COPY --from=wheel /unpacked/graphad_neo4j/local/graphad.jar /var/lib/neo4j/plugins/

FROM python:3.11-slim AS worker
# LightGBM needs OpenMP.
RUN apt-get update && apt-get install --yes --no-install-recommends libgomp1 \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --create-home graphad \
    && install -d -o graphad /home/graphad/.cache
COPY --from=wheel /wheel /source/constraints.txt /wheel/
RUN pip install --no-cache-dir -c /wheel/constraints.txt /wheel/*.whl
USER graphad
WORKDIR /home/graphad
ENTRYPOINT ["graphad"]
CMD ["serve"]

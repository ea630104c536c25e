# The cluster mode on one machine. The secrets come from deploy/.env: see docs/deployment.md.
name: framegauge

x-environment: &environment
  FRAMEGAUGE_HOST: 0.0.0.0
  FRAMEGAUGE_DATABASE_URL: postgres://framegauge@postgres/framegauge
  # Outside the URL, where a password would need escaping.
  PGPASSWORD: ${POSTGRES_PASSWORD:?set it in deploy/.env}
  FRAMEGAUGE_KAFKA_BROKERS: kafka:9092
  FRAMEGAUGE_BLOBS: /data/blobs
  FRAMEGAUGE_CONTEXT_BUILDER_ADDRESS: dns:///context-builder:7402
  FRAMEGAUGE_INFERENCE_GATEWAY_ADDRESS: dns:///inference-gateway:7402
  FRAMEGAUGE_SCORER_ADDRESS: dns:///scorer:7402
  FRAMEGAUGE_REPORTING_ADDRESS: dns:///reporting:7402
  FRAMEGAUGE_INTERNAL_TOKEN: ${FRAMEGAUGE_INTERNAL_TOKEN:?set it in deploy/.env}
  FRAMEGAUGE_METRICS_TOKEN: ${FRAMEGAUGE_METRICS_TOKEN:?set it in deploy/.env}
  FRAMEGAUGE_ENDPOINT_HOSTS: ${FRAMEGAUGE_ENDPOINT_HOSTS:-}
  FRAMEGAUGE_WEBHOOK_HOSTS: ${FRAMEGAUGE_WEBHOOK_HOSTS:-}

x-service: &service
  build: { context: .., dockerfile: deploy/Dockerfile }
  environment: *environment
  volumes: [blobs:/data, /tmp]
  read_only: true
  cap_drop: [ALL]
  security_opt: [no-new-privileges:true]
  restart: unless-stopped
  # Longer than a service takes to drain.
  stop_grace_period: 45s
  depends_on:
    kafka: { condition: service_healthy }
    postgres: { condition: service_healthy }
  healthcheck:
    test: [CMD, node, -e, "fetch('http://127.0.0.1:7400/readyz').then(({ ok }) => process.exit(ok ? 0 : 1))"]
    interval: 10s
    start_period: 2m

services:
  api:
    <<: *service
    command: serve --target api
    environment:
      <<: *environment
      FRAMEGAUGE_BOOTSTRAP_KEYS: ${FRAMEGAUGE_BOOTSTRAP_KEYS:?set it in deploy/.env}
    env_file: [{ path: webhooks.env, required: false }]
    ports: ["127.0.0.1:7400:7400", "127.0.0.1:7401:7401"]

  context-builder:
    <<: *service
    command: serve --target context-builder

  inference-gateway:
    <<: *service
    command: serve --target inference-gateway
    env_file: [{ path: model-keys.env, required: false }]
    # The name by which a model server on this machine is reached.
    extra_hosts: [host.docker.internal:host-gateway]

  scorer:
    <<: *service
    command: serve --target scorer

  reporting:
    <<: *service
    command: serve --target reporting

  kafka:
    image: apache/kafka:4.2.1
    environment:
      KAFKA_NODE_ID: 1
      KAFKA_PROCESS_ROLES: broker,controller
      KAFKA_LISTENERS: PLAINTEXT://:9092,CONTROLLER://localhost:9093
      KAFKA_ADVERTISED_LISTENERS: PLAINTEXT://kafka:9092
      KAFKA_LISTENER_SECURITY_PROTOCOL_MAP: PLAINTEXT:PLAINTEXT,CONTROLLER:PLAINTEXT
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
      KAFKA_CONTROLLER_QUORUM_VOTERS: 1@localhost:9093
      KAFKA_LOG_DIRS: /var/lib/kafka/data
      # These default to several brokers.
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_MIN_ISR: 1
    volumes: [kafka:/var/lib/kafka/data]
    restart: unless-stopped
    healthcheck:
      test: [CMD, /opt/kafka/bin/kafka-topics.sh, --bootstrap-server, "kafka:9092", --list]
      interval: 30s
      start_period: 2m

  postgres:
    image: postgres:17
    environment:
      POSTGRES_USER: framegauge
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in deploy/.env}
    volumes: [postgres:/var/lib/postgresql/data]
    restart: unless-stopped
    healthcheck:
      # Over TCP, since the server that sets up a new database listens on its socket alone.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, framegauge]
      interval: 5s
      start_period: 1m

  # It asks for no password and holds every team's scores, so it is not published.
  prometheus:
    image: prom/prometheus:v3.5.0
    volumes: [./prometheus:/etc/prometheus:ro, prometheus:/prometheus]
    command:
      - --config.file=/etc/prometheus/prometheus.yaml
      - --storage.tsdb.path=/prometheus
      - --storage.tsdb.retention.time=90d
    secrets: [metrics-token]
    cap_drop: [ALL]
    security_opt: [no-new-privileges:true]
    restart: unless-stopped

  grafana:
    image: grafana/grafana:12.2.1
    environment:
      GF_SECURITY_ADMIN_PASSWORD: ${GRAFANA_PASSWORD:?set it in deploy/.env}
    volumes:
      - ./grafana/provisioning:/etc/grafana/provisioning:ro
      - ./grafana/dashboards:/etc/grafana/dashboards:ro
      - grafana:/var/lib/grafana
    ports: ["127.0.0.1:3000:3000"]
    cap_drop: [ALL]
    security_opt: [no-new-privileges:true]
    restart: unless-stopped

secrets:
  metrics-token: { environment: FRAMEGAUGE_METRICS_TOKEN }

volumes:
  blobs:
  kafka:
  postgres:
  prometheus:
  grafana:

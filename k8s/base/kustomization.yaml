# The five services. An overlay adds the blob store; Kafka, Postgres and the secrets are yours to bring.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - namespace.yaml
  - network-policies.yaml
  - api
  - context-builder
  - inference-gateway
  - scorer
  - reporting
images:
  - { name: framegauge, newTag: 0.2.0 }
configMapGenerator:
  - name: framegauge
    literals:
      - FRAMEGAUGE_HOST=0.0.0.0
      - FRAMEGAUGE_KAFKA_BROKERS=kafka:9092
      - FRAMEGAUGE_CONTEXT_BUILDER_ADDRESS=dns:///framegauge-context-builder:7402
      - FRAMEGAUGE_INFERENCE_GATEWAY_ADDRESS=dns:///framegauge-inference-gateway:7402
      - FRAMEGAUGE_SCORER_ADDRESS=dns:///framegauge-scorer:7402
      - FRAMEGAUGE_REPORTING_ADDRESS=dns:///framegauge-reporting:7402

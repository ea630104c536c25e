# Videos and frames in a bucket, TLS between the services and to Kafka, and replicas that follow the backlog.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: framegauge
resources: [../../base]
components: [../../components/tls, ../../components/backlog-autoscaling]
configMapGenerator:
  - name: framegauge
    behavior: merge
    literals:
      - FRAMEGAUGE_BLOBS=s3://your-bucket/framegauge
      - AWS_REGION=us-east-1
      - FRAMEGAUGE_KAFKA_BROKERS=kafka:9093
      - FRAMEGAUGE_KAFKA_TLS=true
      - FRAMEGAUGE_KAFKA_REPLICATION=3

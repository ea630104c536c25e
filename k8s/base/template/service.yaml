apiVersion: v1
kind: Service
metadata:
  name: framegauge
spec:
  # Headless, so that a gRPC client learns of every pod and spreads its calls over them.
  clusterIP: None
  # Without Kafka a pod is not ready for work, but still answers the questions of api.
  publishNotReadyAddresses: true
  ports:
    - { name: internal, port: 7402, targetPort: internal }

apiVersion: v1
kind: Service
metadata:
  name: framegauge
spec:
  # Headless, so that a gRPC client learns of every pod and spreads its calls over them.
  clusterIP: None
  ports:
    - { name: internal, port: 7402, targetPort: internal }

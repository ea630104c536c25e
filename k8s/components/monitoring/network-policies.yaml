apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: { name: framegauge-prometheus }
spec:
  podSelector:
    matchLabels: { app.kubernetes.io/name: framegauge }
  policyTypes: [Ingress]
  ingress:
    - from: [{ podSelector: { matchLabels: { app.kubernetes.io/name: prometheus } } }]
      ports: [{ port: http }]
---
# Prometheus asks for no password and holds every team's scores, so only Grafana reaches it.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: { name: prometheus }
spec:
  podSelector:
    matchLabels: { app.kubernetes.io/name: prometheus }
  policyTypes: [Ingress]
  ingress:
    - from: [{ podSelector: { matchLabels: { app.kubernetes.io/name: grafana } } }]
      ports: [{ port: http }]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: { name: grafana }
spec:
  podSelector:
    matchLabels: { app.kubernetes.io/name: grafana }
  policyTypes: [Ingress]
  ingress:
    - from: [{ namespaceSelector: { matchLabels: { framegauge/client: "true" } } }]
      ports: [{ port: http }]

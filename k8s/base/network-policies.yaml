# What every service gets. Whatever no policy allows is dropped.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: framegauge
spec:
  podSelector:
    matchLabels: { app.kubernetes.io/name: framegauge }
  policyTypes: [Ingress, Egress]
  ingress:
    - from:
        - namespaceSelector:
            matchLabels: { framegauge/scraper: "true" }
      ports: [{ port: http }]
    - from:
        - podSelector:
            matchLabels: { app.kubernetes.io/name: framegauge }
            matchExpressions:
              [{ key: app.kubernetes.io/component, operator: In, values: [api, reporting, inference-gateway] }]
      ports: [{ port: internal }]
  # Users choose the URLs that the gateway calls, so the node's cloud credentials are kept out of reach.
  egress:
    - to:
        - namespaceSelector: {}
        - ipBlock: { cidr: 0.0.0.0/0, except: [169.254.169.254/32] }
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: framegauge-clients
spec:
  podSelector:
    matchLabels: { app.kubernetes.io/name: framegauge, app.kubernetes.io/component: api }
  policyTypes: [Ingress]
  ingress:
    - from:
        - namespaceSelector:
            matchLabels: { framegauge/client: "true" }
      ports: [{ port: http }, { port: grpc }]

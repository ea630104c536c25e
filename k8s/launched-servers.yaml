# A namespace for the pod launcher's servers. It is apart, because the right to create pods is one to read secrets.
apiVersion: v1
kind: Namespace
metadata:
  name: framegauge-servers
  labels:
    pod-security.kubernetes.io/enforce: restricted
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: { name: framegauge-launcher, namespace: framegauge-servers }
rules:
  - { apiGroups: [""], resources: [pods], verbs: [create, get, delete] }
  - { apiGroups: [""], resources: [pods/log], verbs: [get] }
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: { name: framegauge-launcher, namespace: framegauge-servers }
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: Role, name: framegauge-launcher }
subjects:
  - { kind: ServiceAccount, name: framegauge, namespace: framegauge }
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: { name: gateway-only, namespace: framegauge-servers }
spec:
  podSelector: {}
  policyTypes: [Ingress]
  ingress:
    - from:
        - namespaceSelector:
            matchLabels: { kubernetes.io/metadata.name: framegauge }
          podSelector:
            matchLabels: { app.kubernetes.io/component: inference-gateway }

# Pods are reached through the base's namespaceSelector. This adds the API server, which the pod launcher calls.
apiVersion: cilium.io/v2
kind: CiliumNetworkPolicy
metadata:
  name: framegauge-api-server
spec:
  endpointSelector:
    matchLabels: { app.kubernetes.io/name: framegauge, app.kubernetes.io/component: inference-gateway }
  egress:
    - toEntities: [kube-apiserver]

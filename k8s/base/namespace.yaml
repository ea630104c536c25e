apiVersion: v1
kind: Namespace
metadata:
  name: framegauge
  labels:
    pod-security.kubernetes.io/enforce: restricted
    pod-security.kubernetes.io/warn: restricted
---
# It has no rights in the cluster. Bind a cloud role to it to reach a bucket without keys.
apiVersion: v1
kind: ServiceAccount
metadata:
  name: framegauge
automountServiceAccountToken: false

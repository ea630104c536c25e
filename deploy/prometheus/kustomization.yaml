# Hands the rules to k8s/components/monitoring, since kustomize reads no file outside a kustomization's folder.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
configMapGenerator:
  - name: prometheus-rules
    files: [rules/drift.yaml, rules/health.yaml]

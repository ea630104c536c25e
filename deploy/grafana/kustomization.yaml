# Hands these files to k8s/components/monitoring, since kustomize reads no file outside a kustomization's folder.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
configMapGenerator:
  - name: grafana-datasources
    files: [provisioning/datasources/prometheus.yaml]
  - name: grafana-providers
    files: [provisioning/dashboards/framegauge.yaml]
  - name: grafana-dashboards
    files: [dashboards/framegauge-budget.json, dashboards/framegauge-drift.json, dashboards/framegauge-health.json]

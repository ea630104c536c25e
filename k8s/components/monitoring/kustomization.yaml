# A Prometheus and a Grafana of framegauge's own, with the rules and dashboards of deploy/.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
resources:
  - ../../../deploy/prometheus
  - ../../../deploy/grafana
  - prometheus.yaml
  - grafana.yaml
  - network-policies.yaml
configMapGenerator:
  - name: prometheus
    files: [prometheus.yaml=prometheus-config.yaml]

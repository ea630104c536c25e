# The shared volume, with Prometheus and Grafana.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: framegauge
resources: [../shared-volume]
components: [../../components/monitoring]

global: { scrape_interval: 30s, evaluation_interval: 30s }
rule_files: [/etc/prometheus/rules/*.yaml]
scrape_configs:
  # Each pod is a target: through a Service, the counters of replicas would mix.
  - job_name: framegauge
    kubernetes_sd_configs:
      - role: pod
        namespaces: { names: [framegauge] }
        selectors: [{ role: pod, label: app.kubernetes.io/name=framegauge }]
    # Holds the value of FRAMEGAUGE_METRICS_TOKEN.
    authorization: { credentials_file: /etc/prometheus/framegauge/metrics-token }
    # Pods are reached by address, which the certificate does not name. For a private authority, add its ca_file.
    tls_config: { server_name: framegauge-api }
    relabel_configs:
      - { source_labels: [__meta_kubernetes_pod_container_port_name], regex: http, action: keep }
      - source_labels: [__meta_kubernetes_pod_annotation_prometheus_io_scheme]
        regex: (https)
        target_label: __scheme__
      - { source_labels: [__meta_kubernetes_namespace], target_label: namespace }
      - { source_labels: [__meta_kubernetes_pod_name], target_label: pod }
      - { source_labels: [__meta_kubernetes_pod_label_app_kubernetes_io_component], target_label: component }

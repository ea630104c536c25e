# For compose.yaml. Kubernetes has its own, in k8s/components/monitoring, with the same rules.
global: { scrape_interval: 30s, evaluation_interval: 30s }
rule_files: [rules/*.yaml]
scrape_configs:
  - job_name: framegauge
    # A service's name gives the address of each replica, so each is a target of its own.
    dns_sd_configs:
      - { names: [api, context-builder, inference-gateway, scorer, reporting], type: A, port: 7400 }
    authorization: { credentials_file: /run/secrets/metrics-token }
    relabel_configs:
      - { source_labels: [__meta_dns_name], target_label: component }

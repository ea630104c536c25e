apiVersion: 1
datasources:
  - name: Prometheus
    uid: framegauge-prometheus
    type: prometheus
    access: proxy
    url: http://prometheus:9090
    isDefault: true
    editable: false
    # The scrape interval, from which Grafana derives the window of a rate.
    jsonData: { timeInterval: 30s }

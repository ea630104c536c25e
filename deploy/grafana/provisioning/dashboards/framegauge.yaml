apiVersion: 1
providers:
  - name: framegauge
    folder: framegauge
    folderUid: framegauge
    type: file
    allowUiUpdates: false
    options: { path: /etc/grafana/dashboards }

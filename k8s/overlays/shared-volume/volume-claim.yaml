apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: framegauge-blobs
spec:
  accessModes: [ReadWriteMany]
  resources:
    requests: { storage: 500Gi }

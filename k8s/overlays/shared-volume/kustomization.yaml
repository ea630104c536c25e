# Videos and frames on one volume that every pod mounts.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: framegauge
resources: [../../base, volume-claim.yaml]
configMapGenerator:
  - name: framegauge
    behavior: merge
    literals: [FRAMEGAUGE_BLOBS=/data/blobs]
patches:
  - target: { kind: Deployment, labelSelector: app.kubernetes.io/name=framegauge }
    patch: |-
      - op: add
        path: /spec/template/spec/volumes/-
        value: { name: blobs, persistentVolumeClaim: { claimName: framegauge-blobs } }
      - op: add
        path: /spec/template/spec/containers/0/volumeMounts/-
        value: { name: blobs, mountPath: /data }

apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [../template]
nameSuffix: -context-builder
labels:
  - pairs: { app.kubernetes.io/component: context-builder }
    includeSelectors: true
patches:
  # It runs ffmpeg.
  - target: { kind: Deployment }
    patch: |-
      - op: replace
        path: /spec/template/spec/containers/0/resources
        value: { requests: { cpu: "2", memory: 2Gi }, limits: { memory: 4Gi } }

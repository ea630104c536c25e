apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [../template]
nameSuffix: -inference-gateway
labels:
  - pairs: { app.kubernetes.io/component: inference-gateway }
    includeSelectors: true
patches:
  # It caches encoded frames, and it alone holds the keys of model servers.
  - target: { kind: Deployment }
    patch: |-
      - op: replace
        path: /spec/template/spec/containers/0/resources
        value: { requests: { cpu: 500m, memory: 1Gi }, limits: { memory: 2Gi } }
      - op: add
        path: /spec/template/spec/containers/0/envFrom/-
        value: { secretRef: { name: framegauge-model-keys, optional: true } }

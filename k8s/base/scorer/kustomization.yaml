apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [../template]
nameSuffix: -scorer
labels:
  - pairs: { app.kubernetes.io/component: scorer }
    includeSelectors: true
patches:
  # It holds all of an evaluation's outcomes while it resamples them.
  - target: { kind: Deployment }
    patch: |-
      - op: replace
        path: /spec/template/spec/containers/0/resources
        value: { requests: { cpu: 500m, memory: 1Gi }, limits: { memory: 2Gi } }

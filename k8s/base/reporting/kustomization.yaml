apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [../template]
nameSuffix: -reporting
labels:
  - pairs: { app.kubernetes.io/component: reporting }
    includeSelectors: true

apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [../template]
nameSuffix: -api
labels:
  - pairs: { app.kubernetes.io/component: api }
    includeSelectors: true
patches:
  - target: { kind: Deployment }
    patch: |-
      - op: replace
        path: /spec/template/spec/containers/0/ports/1
        value: { name: grpc, containerPort: 7401 }
      - op: add
        path: /spec/template/spec/containers/0/envFrom/-
        value: { secretRef: { name: framegauge-bootstrap, optional: true } }
      - op: add
        path: /spec/template/spec/containers/0/envFrom/-
        value: { secretRef: { name: framegauge-webhooks, optional: true } }
  - target: { kind: Service }
    patch: |-
      - op: remove
        path: /spec/clusterIP
      - op: remove
        path: /spec/publishNotReadyAddresses
      - op: replace
        path: /spec/ports
        value:
          - { name: http, port: 7400, targetPort: http }
          - { name: grpc, port: 7401, targetPort: grpc }

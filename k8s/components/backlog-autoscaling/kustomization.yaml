# Scales on waiting jobs as well as on CPU. It needs an adapter that serves Prometheus's series as external metrics.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
patches:
  - target: { kind: HorizontalPodAutoscaler, name: framegauge-context-builder }
    patch: |-
      - op: add
        path: /spec/metrics/-
        value:
          type: External
          external:
            metric: { name: framegauge_jobs_pending, selector: { matchLabels: { worker: build } } }
            target: { type: AverageValue, averageValue: "2" }
  - target: { kind: HorizontalPodAutoscaler, name: framegauge-inference-gateway }
    patch: |-
      - op: add
        path: /spec/metrics/-
        value:
          type: External
          external:
            metric: { name: framegauge_jobs_pending, selector: { matchLabels: { worker: lane } } }
            target: { type: AverageValue, averageValue: "4" }
  - target: { kind: HorizontalPodAutoscaler, name: framegauge-scorer }
    patch: |-
      - op: add
        path: /spec/metrics/-
        value:
          type: External
          external:
            metric: { name: framegauge_jobs_pending, selector: { matchLabels: { worker: report } } }
            target: { type: AverageValue, averageValue: "2" }

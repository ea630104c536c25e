# Lets the gateway launch model servers as pods. Apply ../../launched-servers.yaml too, which gives it the right to.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
configMapGenerator:
  - name: framegauge-launchers
    files: [launchers.yaml]
patches:
  - target: { kind: Deployment, labelSelector: app.kubernetes.io/component=inference-gateway }
    patch: |-
      apiVersion: apps/v1
      kind: Deployment
      metadata: { name: gateway }
      spec:
        template:
          spec:
            automountServiceAccountToken: true
            containers:
              - name: framegauge
                env: [{ name: FRAMEGAUGE_LAUNCHERS_FILE, value: /launchers/launchers.yaml }]
                volumeMounts: [{ name: launchers, mountPath: /launchers, readOnly: true }]
            volumes: [{ name: launchers, configMap: { name: framegauge-launchers } }]

# TLS for HTTP and gRPC, from the secret framegauge-tls. Its certificate names the five Services.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
configMapGenerator:
  - name: framegauge
    behavior: merge
    literals:
      - FRAMEGAUGE_TLS_CERT_FILE=/tls/tls.crt
      - FRAMEGAUGE_TLS_KEY_FILE=/tls/tls.key
      - FRAMEGAUGE_TLS_CA_FILE=/tls/ca.crt
patches:
  - target: { kind: Deployment, labelSelector: app.kubernetes.io/name=framegauge }
    patch: |-
      apiVersion: apps/v1
      kind: Deployment
      metadata: { name: every-service }
      spec:
        template:
          metadata:
            annotations: { prometheus.io/scheme: https }
          spec:
            containers:
              - name: framegauge
                startupProbe: { httpGet: { scheme: HTTPS } }
                livenessProbe: { httpGet: { scheme: HTTPS } }
                readinessProbe: { httpGet: { scheme: HTTPS } }
                volumeMounts: [{ name: tls, mountPath: /tls, readOnly: true }]
            volumes: [{ name: tls, secret: { secretName: framegauge-tls } }]

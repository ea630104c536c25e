apiVersion: apps/v1
kind: Deployment
metadata:
  name: framegauge
spec:
  strategy:
    rollingUpdate: { maxUnavailable: 0, maxSurge: 1 }
  template:
    spec:
      serviceAccountName: framegauge
      # Kubernetes would otherwise set a FRAMEGAUGE_* variable for each Service, which could be taken for a setting.
      enableServiceLinks: false
      # The pause before the stop, the drain, and time to close connections.
      terminationGracePeriodSeconds: 50
      securityContext:
        runAsNonRoot: true
        runAsUser: 1000
        runAsGroup: 1000
        fsGroup: 1000
        # Otherwise each start would visit every stored frame.
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile: { type: RuntimeDefault }
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: { app.kubernetes.io/name: framegauge }
      containers:
        - name: framegauge
          image: framegauge
          args: [serve]
          env:
            - name: FRAMEGAUGE_TARGET
              valueFrom:
                fieldRef: { fieldPath: "metadata.labels['app.kubernetes.io/component']" }
          envFrom:
            - configMapRef: { name: framegauge }
            - secretRef: { name: framegauge }
          ports:
            - { name: http, containerPort: 7400 }
            - { name: internal, containerPort: 7402 }
          # Only readiness looks at Postgres, Kafka and the blob store: a restart would not fix their outage.
          startupProbe:
            httpGet: { path: /healthz, port: http }
            periodSeconds: 2
            failureThreshold: 150
          livenessProbe:
            httpGet: { path: /healthz, port: http }
            timeoutSeconds: 5
            failureThreshold: 6
          readinessProbe:
            httpGet: { path: /readyz, port: http }
            timeoutSeconds: 5
          lifecycle:
            # Requests still arrive while the news of the stop spreads.
            preStop: { sleep: { seconds: 5 } }
          resources:
            requests: { cpu: 250m, memory: 512Mi }
            limits: { memory: 1Gi }
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
          volumeMounts:
            - { name: tmp, mountPath: /tmp }
      volumes:
        - name: tmp
          emptyDir: { sizeLimit: 50Gi }

apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: framegauge
spec:
  scaleTargetRef: { apiVersion: apps/v1, kind: Deployment, name: framegauge }
  minReplicas: 2
  # Replicas beyond the six partitions of a topic would get no events.
  maxReplicas: 6
  metrics:
    - type: Resource
      resource:
        name: cpu
        target: { type: Utilization, averageUtilization: 80 }
  behavior:
    # Work comes in bursts, and a replica that stops must hand its work over.
    scaleDown: { stabilizationWindowSeconds: 900 }
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: framegauge
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: { app.kubernetes.io/name: framegauge }

apiVersion: apps/v1
kind: Deployment
metadata:
  name: vllm
spec:
  # A second pod would wait for the GPU that the first one holds.
  strategy: { type: Recreate }
  selector:
    matchLabels: { app.kubernetes.io/name: vllm }
  template:
    metadata:
      labels: { app.kubernetes.io/name: vllm }
    spec:
      automountServiceAccountToken: false
      # The Service below would set VLLM_PORT, which vLLM reads as a setting.
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        # The image's own user, whose files belong to group 0.
        runAsUser: 2000
        runAsGroup: 0
        seccompProfile: { type: RuntimeDefault }
      tolerations:
        - { key: nvidia.com/gpu, operator: Exists, effect: NoSchedule }
      containers:
        - name: vllm
          image: vllm/vllm-openai:v0.35.0
          command: [vllm, serve]
          args:
            - Qwen/Qwen2.5-VL-7B-Instruct
            - --served-model-name=qwen2.5-vl-7b
            - --max-model-len=65536
            - '--limit-mm-per-prompt={"image":256,"video":20}'
            # Otherwise only the first 32 frames of a clip are kept, without an error.
            - '--media-io-kwargs={"video":{"num_frames":-1}}'
            # For Qwen-VL only. Otherwise Qwen3-VL shrinks the frames of a long video.
            - '--mm-processor-kwargs={"videos_kwargs":{"size":{"shortest_edge":4096,"longest_edge":60000000}}}'
            # Otherwise some chat templates move every frame ahead of the text, which changes its position.
            - --interleave-mm-strings
            - --enable-prompt-tokens-details
            - --generation-config=vllm
            - --mm-processor-cache-gb=16
          env:
            - { name: HOME, value: /home/vllm }
          ports:
            - { name: http, containerPort: 8000 }
          # Half an hour to download and load the weights.
          startupProbe:
            httpGet: { path: /health, port: http }
            failureThreshold: 180
          livenessProbe:
            httpGet: { path: /health, port: http }
            timeoutSeconds: 10
            failureThreshold: 6
          readinessProbe:
            httpGet: { path: /health, port: http }
            timeoutSeconds: 10
          resources:
            requests: { cpu: "8", memory: 64Gi }
            limits: { memory: 64Gi, nvidia.com/gpu: 1 }
          securityContext:
            allowPrivilegeEscalation: false
            capabilities: { drop: [ALL] }
          volumeMounts:
            - { name: cache, mountPath: /home/vllm/.cache }
            - { name: shared-memory, mountPath: /dev/shm }
      volumes:
        - name: cache
          emptyDir: { sizeLimit: 100Gi }
        - name: shared-memory
          emptyDir: { medium: Memory, sizeLimit: 8Gi }
---
apiVersion: v1
kind: Service
metadata:
  name: vllm
spec:
  selector: { app.kubernetes.io/name: vllm }
  ports:
    - { name: http, port: 8000, targetPort: http }
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: vllm
spec:
  podSelector:
    matchLabels: { app.kubernetes.io/name: vllm }
  policyTypes: [Ingress]
  ingress:
    - from:
        - podSelector:
            matchLabels: { app.kubernetes.io/name: framegauge, app.kubernetes.io/component: inference-gateway }
        - namespaceSelector:
            matchLabels: { framegauge/scraper: "true" }
      ports: [{ port: http }]

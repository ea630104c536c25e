launchers:
  pods:
    kind: kubernetes
    slots: 2
    roots: { default: [/checkpoints] }
    # Mount the same volume in the gateway and drop this line, to have markers and links checked.
    seesWeights: false
    apiServer: https://kubernetes.default.svc
    tokenFile: /var/run/secrets/kubernetes.io/serviceaccount/token
    caFile: /var/run/secrets/kubernetes.io/serviceaccount/ca.crt
    namespace: framegauge-servers
    pod:
      spec:
        # Frees the GPU even if no gateway ever runs again.
        activeDeadlineSeconds: 86400
        securityContext:
          runAsNonRoot: true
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
              - "{path}"
              - --served-model-name={name}
              - --port={port}
              - --max-model-len=65536
              - '--limit-mm-per-prompt={"image":256,"video":20}'
              - '--media-io-kwargs={"video":{"num_frames":-1}}'
              # For Qwen-VL only. Otherwise Qwen3-VL shrinks the frames of a long video.
              - '--mm-processor-kwargs={"videos_kwargs":{"size":{"shortest_edge":4096,"longest_edge":60000000}}}'
              - --interleave-mm-strings
              - --enable-prompt-tokens-details
              - --generation-config=vllm
            env:
              - { name: HOME, value: /home/vllm }
            resources:
              requests: { cpu: "8", memory: 64Gi }
              limits: { memory: 64Gi, nvidia.com/gpu: 1 }
            securityContext:
              allowPrivilegeEscalation: false
              capabilities: { drop: [ALL] }
            volumeMounts:
              - { name: checkpoints, mountPath: /checkpoints, readOnly: true }
              - { name: cache, mountPath: /home/vllm/.cache }
              - { name: shared-memory, mountPath: /dev/shm }
        volumes:
          - { name: checkpoints, persistentVolumeClaim: { claimName: checkpoints } }
          - { name: cache, emptyDir: { sizeLimit: 20Gi } }
          - { name: shared-memory, emptyDir: { medium: Memory, sizeLimit: 8Gi } }

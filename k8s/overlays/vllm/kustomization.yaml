# The shared volume, and an example model server on one GPU at http://vllm:8000/v1.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: framegauge
resources: [../shared-volume, vllm.yaml]
configMapGenerator:
  - name: framegauge
    behavior: merge
    literals: ["FRAMEGAUGE_ENDPOINT_HOSTS=*:http://vllm:8000"]

# Add this under Cilium, where an ipBlock matches only addresses outside the cluster.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
resources: [network-policy.yaml]

"""Kubernetes manifests, kustomizations, and the values and templates of Helm charts."""

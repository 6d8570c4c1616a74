"""A Kubernetes 1.34 API server in one Python process."""

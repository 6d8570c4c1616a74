"""The kubelet. It decides what Kubernetes decides about a pod; what a container does is its runtime's business."""

"""The simulated control plane: controllers, the scheduler and the kubelet."""

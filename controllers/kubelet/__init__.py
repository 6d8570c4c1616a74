"""The simulated kubelet. It runs nothing, and reports what a real one would."""

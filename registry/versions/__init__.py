"""The versions of Kubernetes that a cluster can have, and their feature gates."""

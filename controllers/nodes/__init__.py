"""Simulated machines: their Node objects, their taints, and what happens to the pods of one that fails."""

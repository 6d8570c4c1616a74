"""CEL as Kubernetes has it: parsed by a library, and checked, priced and run here.

The library's own evaluator gives up after 10,000 iterations, cannot be stopped, and has no bound on memory.
"""

"""CEL as Kubernetes has it. An expression is parsed, checked, priced, planned and run."""

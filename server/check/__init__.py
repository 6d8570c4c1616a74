"""`kubesim check`: whether a set of manifests would be accepted, and would come up."""

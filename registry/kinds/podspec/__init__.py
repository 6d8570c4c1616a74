"""The pod spec, which Pods and every pod template share."""

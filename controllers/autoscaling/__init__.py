"""The load that a test sets, the metrics API that shows it, and the autoscaler that acts on it."""

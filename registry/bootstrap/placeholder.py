"""What templates of bootstrap objects hold where each cluster has a value of its own."""

NOW = "2000-01-01T00:00:00Z"  # replaced by the time of the cluster's start

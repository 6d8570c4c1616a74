"""What templates of bootstrap objects hold where each cluster has a value of its own. Each stands for a whole value."""

NOW = "2000-01-01T00:00:00Z"  # the time of the cluster's start
PORT = 1_234_567_890  # where the API server listens
AUTHORITY = "$AUTHORITY"  # certificates, as PEM
FRONT_PROXY_AUTHORITY = "$FRONT_PROXY_AUTHORITY"

PLACEHOLDERS = (NOW, PORT, AUTHORITY, FRONT_PROXY_AUTHORITY)

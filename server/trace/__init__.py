"""The trace: what happened in a cluster, as one page."""

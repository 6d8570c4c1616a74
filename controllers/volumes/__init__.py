"""Controllers that bind, provision and reclaim storage. No data is kept."""

"""Tools for manifests that need no server."""

"""All API semantics, with no HTTP server in sight."""

"""The HTTP server, and the assembly of a whole cluster."""

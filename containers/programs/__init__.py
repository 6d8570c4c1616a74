"""The runtime that runs what its user named: a command, a root folder or an image archive."""

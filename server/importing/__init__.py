"""Starts a cluster from a dump of a real one."""

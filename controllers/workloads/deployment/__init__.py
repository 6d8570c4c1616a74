"""Deployment: rolls from one ReplicaSet to the next."""

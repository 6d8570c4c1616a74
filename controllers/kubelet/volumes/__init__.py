"""Pods' volumes on disk. Nothing is written until a container asks for its files."""

"""The objects that a new cluster starts with.

Each module has `objects`, which yields them complete, with their defaults. They are trusted, and skip the write path to
keep the start short. Those without managedFields are given the API server's.
"""

"""Python functions as containers, each on a thread of its own."""

"""Clusters that look like those of other tools, for suites that were written against them."""

"""Random input for every parser written here. A target takes a `random.Random`, and tries one input."""

from . import cel, clusters, files, heads, peers, requests, served, streams, texts, tools, wire

_QUICK = (wire, requests, heads, tools, cel, streams, texts, peers, files)
TARGETS = {name: target for module in _QUICK for name, target in module.TARGETS.items()}
SERVED_TARGETS = served.TARGETS  # classes, each made from a client and with the target as its `try_one`
SLOW_TARGETS = clusters.TARGETS

"""Random input for every parser written here. A target takes a `random.Random`, and tries one input."""

from . import cel, heads, requests, streams, tools, wire

TARGETS = wire.TARGETS | requests.TARGETS | tools.TARGETS | cel.TARGETS | streams.TARGETS | heads.TARGETS

"""Controllers that say where a Service leads. The pod network carries the traffic."""

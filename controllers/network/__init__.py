"""Controllers that say where a Service leads. No traffic flows."""

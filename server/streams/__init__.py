"""exec, attach, port-forward and proxy: the connections that reach into a pod."""

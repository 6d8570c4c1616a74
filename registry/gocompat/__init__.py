"""Go's ways with text, time, values and URLs, which show in the real server's answers."""

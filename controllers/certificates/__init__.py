"""Controllers that approve, sign and clear away certificate signing requests."""

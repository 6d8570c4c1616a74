"""The network of sandboxed pods."""

"""The write path, reads, lists, watches and deletion, for any kind."""

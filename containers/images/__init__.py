"""Images on disk. Nothing here pulls one."""

"""What webhooks and policies share: which requests they match, and what they are told about one."""

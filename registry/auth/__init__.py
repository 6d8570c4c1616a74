"""Who may do what: RBAC, and service account tokens."""

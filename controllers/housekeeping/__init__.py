"""Controllers that tidy up and keep books: owners, namespaces, accounts, roles, quotas and budgets."""

"""The three-way merge of a client-side apply: what was applied last, what is applied now, and what is live."""

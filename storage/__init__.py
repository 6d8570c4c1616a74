"""The revision log in SQLite, and its index in memory. It knows records, not kinds."""

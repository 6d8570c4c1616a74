"""Pure operations on values of a known type: check, list fields, compare, merge, remove."""

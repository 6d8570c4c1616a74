"""A structural schema at work on values: pruning, defaults, validation and the types for ownership."""

"""What goes wrong with mutators."""


class MutationError(ValueError):
    """A mutator that cannot be used, or an object that cannot be mutated."""

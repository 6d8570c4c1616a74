"""ConstraintTemplates, their constraints, and what those say of an object."""

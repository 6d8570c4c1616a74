"""gator's Suite files: tests of ConstraintTemplates and their constraints."""

"""The Pod Security Standards, which a namespace asks for with labels."""

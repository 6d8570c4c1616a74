"""Views of managedFields that people can read: who owns each line, and who changed what."""

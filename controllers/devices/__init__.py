"""Dynamic resource allocation: the claims of pods, and the devices that they are given."""

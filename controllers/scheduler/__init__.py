"""The scheduler: puts each pod on the best node that it fits."""

"""What every kind has in common: errors, paths, names, selectors, quantities and time."""

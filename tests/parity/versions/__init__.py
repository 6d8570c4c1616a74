"""What differs by version and by feature gate. A suite names its cluster in `CLUSTER`: see `scenarios.Choices`."""

"""What a test can do that no real cluster offers: faults, snapshots, the clock and the request log."""

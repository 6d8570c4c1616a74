"""Scenarios for a bare API server. Each public function is one; `generated(rng)` yields more."""

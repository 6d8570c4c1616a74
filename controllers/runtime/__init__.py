"""What every controller runs on: a work queue, timers, retries and Events."""

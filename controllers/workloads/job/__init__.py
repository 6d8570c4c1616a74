"""Job, its time to live, and CronJob."""

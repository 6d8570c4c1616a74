"""CronJob: a Job at each time of a schedule."""

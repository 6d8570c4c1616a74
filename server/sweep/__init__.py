"""The fault sweep: a scenario runs once for each fault that could strike it, and must end as it does with none."""

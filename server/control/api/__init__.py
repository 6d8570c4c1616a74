"""The controls of one cluster. Python calls them directly, and the command line through `routes`."""

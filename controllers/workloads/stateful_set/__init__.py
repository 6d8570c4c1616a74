"""StatefulSet: pods with lasting names and claims."""

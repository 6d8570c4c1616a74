"""What kinds, admission plugins and controllers all need to know about pods, claims and quotas."""

"""What objects use of a ResourceQuota. Admission charges it, and the quota controller counts it again."""

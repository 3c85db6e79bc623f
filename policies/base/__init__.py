"""What every policy shares: validated records, digests and the daily schedules."""

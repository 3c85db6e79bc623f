"""From a finding to a plan, and from its outcome to a success record (docs/reference/plans.md)."""

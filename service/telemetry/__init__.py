"""What a process tells its operator: metrics and logs."""

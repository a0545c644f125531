"""The read side: read models that follow from the logs, their queries, and the rebuild."""

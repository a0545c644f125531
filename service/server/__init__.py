"""A running process: the gunicorn worker, its connections, its checks at start, and its health."""

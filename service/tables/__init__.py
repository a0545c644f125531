"""The service without HTTP: credentials, the one write path, and reads."""

"""A period's logs and wallet entries in a folder: downloading them, and verifying them together."""

"""Bringing an older store to this release's version. No other code knows an older form.

Version 1 has no version key, and was written by a4b52b7, or by 83e4400 before its own migration.
Version 2 was written by 83e4400 after it. Logs are never rewritten.
"""

"""The logs of long-closed tables, kept outside Redis. docs/archives.md describes them."""

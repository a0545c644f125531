"""The rules of play. Pure: time and seeds are handed in, and events come out."""

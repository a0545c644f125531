"""The HTTP API. Flask and marshmallow live only here."""

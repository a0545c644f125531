"""Every route of the API."""

from service.api.routes import books, events, operations, play, tables
from service.store.keys import TABLE_ID_PATTERN

GROUPS = (tables.routes, play.routes, events.routes, books.routes, operations.routes)
ENDPOINTS = [endpoint for group in GROUPS for endpoint in group.endpoints]
PATH_PATTERNS = {"table_id": TABLE_ID_PATTERN, "player_id": "[A-Za-z0-9_.:-]{1,64}"}

"""Reading a request's `Accept` header."""

from functools import lru_cache

from werkzeug.datastructures import MIMEAccept

from service.rules.refusals import Refusal

JSON = "application/json"


@lru_cache(256)
def best_type(accept: str, served: tuple[str, ...]) -> str:
    """The type to answer in, of those that a route has. The first is its usual one."""
    asked = MIMEAccept(_ranges(accept))
    if best := asked.best_match(served):
        return best
    # Many libraries ask every route for JSON, whatever it serves, and some by another name.
    if not asked or any(kind.endswith("json") and rank for kind, rank in asked):
        return served[0]
    detail = f"This route answers only in {' or '.join(served)}. Put that in Accept, or send none."
    raise Refusal("not_acceptable", detail)


def _ranges(accept: str) -> list[tuple[str, float]]:
    """Each media range and its rank.

    Werkzeug's reader would take `text/csv; charset=utf-8` for another type than `text/csv`, and
    would drop the `*/*; q=.2` that Java sends.
    """
    found = []
    for item in accept.lower().replace(" ", "").split(","):
        kind, *parameters = item.split(";")
        if kind.count("/") == 1:
            rank = next((it[2:] for it in parameters if it.startswith("q=")), "1")
            is_number = rank.isascii() and rank.replace(".", "", 1).isdigit()
            found.append((kind, float(rank) if is_number else 1))
    return found

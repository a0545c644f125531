"""Everything that can happen at a table. Each class is the `data` of one type of event.

An event's type is its class name in snake case, and its docstring goes into openapi.yaml.
No event holds a secret or free text.
"""

import re

from service.rules.events.base import Decision as Decision
from service.rules.events.base import Event as Event
from service.rules.events.packs import *
from service.rules.events.play import *
from service.rules.events.table import *

TYPE_NAMES: dict[type[Event], str] = {
    kind: re.sub(r"(?<=.)(?=[A-Z])", "_", kind.__name__).lower()
    for kind in (*Event.__subclasses__(), *Decision.__subclasses__())
    if kind is not Decision
}
EVENT_TYPES = {name: kind for kind, name in TYPE_NAMES.items()}

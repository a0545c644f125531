"""The application that gunicorn serves."""

import logging
import sys

from gunicorn.arbiter import Arbiter

from service.api.app import create_app
from service.server.startup import start_on_store
from service.settings import Settings, SetupError
from service.store.connection import StoreError
from service.store.version import LaterStore
from service.telemetry.logs import start_logging
from service.wiring import Service

try:
    _service = Service(Settings.from_env())
    start_logging(_service.settings)
    start_on_store(_service.durability, _service.store_check)
except LaterStore as error:
    logging.error("Every request gets 503. %s", error)
except SetupError as error:
    print(error, file=sys.stderr)
    # With this status gunicorn stops, where it would otherwise start the worker again.
    sys.exit(Arbiter.APP_LOAD_ERROR)
except StoreError as error:
    logging.warning("Redis cannot be used, so requests get 503 until it can: %s", error)
_service.metrics.start(_service.store_check.require)
app = create_app(_service)

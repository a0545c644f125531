"""The application that gunicorn serves."""

from service.api.app import create_app
from service.logs import start_logging
from service.settings import Settings
from service.wiring import Service

start_logging()
app = create_app(Service(Settings.from_env()))

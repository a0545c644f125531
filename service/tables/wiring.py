"""The one place where the service's parts are put together."""

from service.settings import Settings
from service.store.apps import Apps
from service.store.connection import connect
from service.store.feeds import Feeds
from service.store.read_models import ReadModels
from service.store.streams import Streams
from service.tables.books import Books
from service.tables.commands import Commands
from service.tables.loading import Loader
from service.tables.reading import Reader
from service.tables.sealing import Sealer
from service.tables.tokens import Tokens
from service.tables.writing import Writer


class Service:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.client = connect(settings.require_redis_url())
        self.apps = Apps(self.client)
        self.tokens = Tokens(settings.require_secrets())
        sealer = Sealer(settings.secrets)
        streams = Streams(self.client)
        read_models = ReadModels(self.client)
        self.loader = Loader(streams, read_models, sealer)
        self.writer = Writer(streams, self.loader, sealer)
        self.commands = Commands(self.writer, self.loader, streams, self.tokens)
        self.reader = Reader(streams, self.loader)
        self.books = Books(read_models, Feeds(self.client))

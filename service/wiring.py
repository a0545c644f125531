"""The one place where the service's parts are put together."""

from service.auth.player_tokens import PlayerTokens
from service.auth.rate_limits import RateLimits, TableLimit
from service.auth.sealing import Sealer
from service.auth.signing import Signer
from service.auth.tokens import Tokens
from service.jobs.archiving import Archiver
from service.jobs.audits import AuditRecord, Audits
from service.jobs.reconciling import Reconciler
from service.jobs.slimming import Slimmer
from service.jobs.wallet_audits import WalletAuditor
from service.live.app_feed import AppFeed
from service.live.following import Follower
from service.live.hub import Hub
from service.live.listener_limits import ListenerLimits
from service.metrics import Metrics
from service.open_files import allow_sockets
from service.pacing import Pacer
from service.queries.books import Books
from service.queries.health import Monitor
from service.queries.history import History
from service.queries.players import PlayerQueries
from service.queries.reading import Reader
from service.queries.reports import Reports
from service.queries.statements import Statements
from service.rooms.directory import Directory
from service.rooms.joining import Doorkeeper
from service.rooms.seating import Seater
from service.settings import Settings
from service.startup import StoreCheck
from service.store import keys
from service.store.apps.apps import Apps
from service.store.apps.records import Records
from service.store.apps.signing_keys import SigningKeys
from service.store.archive.eviction import Eviction
from service.store.archive.logs import CACHED_BLOCKS, Archive
from service.store.archive.segments import Segments
from service.store.connection import connect, connect_for_feeds
from service.store.coordination.leases import Leases
from service.store.coordination.membership import Membership
from service.store.coordination.rates import Rates
from service.store.coordination.totals import Totals
from service.store.durability import Durability
from service.store.events.app_feeds import AppFeeds
from service.store.events.deadlines import Deadlines
from service.store.events.feeds import Feeds
from service.store.events.follow_ups import FollowUps
from service.store.events.references import References
from service.store.events.shared_feeds import feeds_to_wait_on
from service.store.events.signs import Signs
from service.store.events.streams import Streams
from service.store.players.leaderboard import Standings
from service.store.players.openings import Openings
from service.store.players.players import Players
from service.store.players.reconciling import WalletReconciler
from service.store.players.seats import SeatFinder
from service.store.players.wallets import WalletStreams
from service.store.read_models.deferred import Deferred
from service.store.read_models.postings import Postings
from service.store.read_models.projecting import ProjectionWriter
from service.store.read_models.reading import ReadModels
from service.store.read_models.tallies import Tallies
from service.store.rooms.places import Places
from service.store.rooms.rooms import Rooms
from service.tables.buy_ins import BuyIns
from service.tables.cache import TableCache
from service.tables.commands import Commands
from service.tables.live_packs import LivePacks
from service.tables.presence import Presence
from service.tables.removals import Removals
from service.tables.signing_out import SignOuts
from service.tables.writing import Writer
from service.wallets.guests import Guests
from service.wallets.wallets import Wallets
from service.webhooks.delivering import WebhookSender
from service.webhooks.registry import Webhook, Webhooks


class Service:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        url = settings.require_redis_url()
        self.client = client = connect(url, settings.connections)
        self.durability = durability = Durability(
            client, settings.wait_replicas, settings.accept_data_loss
        )
        self.store_check = StoreCheck(client, settings.require_secrets())
        self.apps = Apps(client)
        self.feeds = Feeds(client)
        self.deadlines = Deadlines(client)
        self.leases = Leases(client)
        archive = Archive(client, settings.archive, CACHED_BLOCKS)
        segments = Segments(client, archive)
        streams, read_models = Streams(client, archive), ReadModels(client, segments)

        self.tokens = Tokens(settings.require_secrets())
        self.rate_limits = RateLimits(Rates(client), settings.rate_limit)
        self.pacer = Pacer()
        sealer = Sealer(settings.require_secrets())
        self.signer = Signer(settings.require_secrets(), SigningKeys(client))

        limits = ListenerLimits(allow_sockets(settings), per_caller=settings.rate_limit is not None)
        self.metrics = metrics = Metrics(Totals(client), Membership(client, "streams"), limits.held)
        self.monitor = Monitor(client, durability, metrics, read_models, self.feeds, self.deadlines)

        self.cache = TableCache(streams, read_models, sealer)
        self.writer = Writer(streams, self.cache, sealer, durability, metrics)
        self.live_packs = LivePacks(self.deadlines, streams, self.cache, self.writer, sealer)

        self.follow_ups = FollowUps(client)
        self.players = players = Players(client, durability)
        self.player_tokens = PlayerTokens(players, sealer)
        references, wallet_streams = (
            References(client, durability),
            WalletStreams(client, durability),
        )
        self.wallets = wallets = Wallets(wallet_streams, references, metrics)
        self.guests = Guests(self.apps, self.player_tokens, wallets, self.rate_limits)
        buy_ins = BuyIns(self.writer, wallets)
        seat_finder = SeatFinder(client, streams, read_models)
        self.sign_outs = SignOuts(players, seat_finder, self.writer, self.follow_ups)
        self.presence = presence = Presence(Signs(client), streams, self.cache)

        rooms, places = Rooms(client, durability), Places(client, durability)
        self.directory = Directory(rooms, places)
        self.seater = Seater(
            places,
            references,
            self.writer,
            self.cache,
            buy_ins,
            wallets,
            metrics,
            presence,
            self.deadlines,
        )
        table_limit = TableLimit(Openings(client), settings.rate_limit)
        self.doorkeeper = Doorkeeper(
            rooms,
            places,
            self.seater,
            references,
            wallets,
            players,
            self.cache,
            streams,
            durability,
            table_limit,
            presence,
        )

        removals = Removals(self.writer, streams, durability)
        self.commands = Commands(
            self.writer, self.cache, streams, self.tokens, buy_ins, rooms, removals
        )
        self.reader = Reader(streams, self.cache, self.signer)
        tallies = Tallies(client)
        self.books = Books(read_models, tallies, self.feeds, Deferred(client), self.cache)
        self.reports = Reports(tallies, self.books)
        self.history = History(streams, read_models, self.reader, self.books)
        self.statements = Statements(Postings(client, segments), read_models, streams, self.books)
        self.player_queries = PlayerQueries(
            players, wallets, wallet_streams, Standings(client), self.books, sealer
        )

        waiting = feeds_to_wait_on(client, connect_for_feeds(url, settings.connections))
        self.hub = Hub(waiting, streams, self.cache, limits)
        self.follower = Follower(self.hub, self.reader, presence)
        self.app_feed = feed = AppFeed(AppFeeds(client), streams, self.hub)

        hooks = Records(client, Webhook, keys.webhook, keys.webhooks)
        self.webhooks = Webhooks(hooks, feed, sealer, settings.webhook_allow_private)
        self.webhook_sender = WebhookSender(
            settings, self.webhooks, hooks, feed, streams, sealer, metrics
        )

        # These judge an archive as it is now, so they read through no cache.
        uncached = Streams(client, Archive(client, settings.archive))
        self.archiver = Archiver(Eviction(client), uncached, self.feeds)
        self.reconciler = Reconciler(
            ProjectionWriter(client), tallies, uncached, self.feeds, self.books
        )
        self.slimmer = Slimmer(ProjectionWriter(client), uncached, self.feeds)
        audits = Records(client, AuditRecord, keys.audit, keys.unfinished_audits)
        self.wallet_reconciler = WalletReconciler(client, wallet_streams)
        of_wallets = WalletAuditor(
            wallets, wallet_streams, self.wallet_reconciler, uncached, self.feeds
        )
        self.audits = Audits(audits, uncached, self.feeds, self.books, self.reconciler, of_wallets)

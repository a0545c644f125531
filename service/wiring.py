"""The one place where the service's parts are put together."""

from service.auth.apps import Apps
from service.auth.rate_limits import RateLimits
from service.auth.sealing import Sealer
from service.auth.signing import Signer
from service.auth.signing_keys import SigningKeys
from service.auth.tokens import Tokens
from service.books.books import Books
from service.books.posting_index import Postings
from service.books.reading import ReadModels
from service.books.rebuilding import Reconciler
from service.books.reports import Reports
from service.books.segments import Segments
from service.books.stalled import Stalled
from service.books.statements import Statements
from service.jobs.archiving import Archiver
from service.jobs.audits import AuditRecord, Audits
from service.jobs.eviction import Eviction
from service.live.app_feed import AppFeed
from service.live.following import Follower
from service.live.hub import Hub
from service.live.listener_limits import ListenerLimits
from service.players.adjustment_totals import AdjustmentTotals
from service.players.guests import Guests
from service.players.limits import PlayerLimits
from service.players.profiles import Players
from service.players.queries import PlayerQueries
from service.players.seats import SeatFinder
from service.players.tokens import PlayerTokens
from service.players.wallet_audits import WalletAuditor
from service.players.wallet_index import WalletIndex
from service.players.wallet_queries import WalletQueries
from service.players.wallet_rebuilding import WalletReconciler
from service.players.wallet_streams import WalletStreams
from service.players.wallets import Wallets
from service.rooms.closing import Closer
from service.rooms.directory import Directory
from service.rooms.joining import RoomJoiner
from service.rooms.matching import Matcher
from service.rooms.moving import Mover
from service.rooms.places import Places
from service.rooms.previews import Previews
from service.rooms.records import Rooms
from service.rooms.seating import Seater
from service.rooms.table_limit import TableLimit
from service.server.health import Monitor
from service.server.open_files import allow_sockets
from service.server.pacing import Pacer
from service.server.startup import StoreCheck
from service.settings import Settings
from service.store import keys
from service.store.archive.logs import CACHED_BLOCKS, Archive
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
from service.store.events.lifetimes import Lifetimes
from service.store.events.references import References
from service.store.events.streams import Streams
from service.store.finished_audits import FinishedAudits
from service.store.records import Records
from service.tables.attendance import Attendance
from service.tables.buy_ins import BuyIns
from service.tables.cache import TableCache
from service.tables.history import History
from service.tables.live_packs import LivePacks
from service.tables.player_changes import PlayerChanges
from service.tables.player_seats import PlayerSeats
from service.tables.presence import Presence
from service.tables.proofs import Proofs
from service.tables.reading import Reader
from service.tables.removals import Removals
from service.tables.requests import TableRequests
from service.tables.sightings import Sightings
from service.tables.signs import Signs
from service.tables.writing import Writer
from service.telemetry.metrics import Metrics
from service.telemetry.requests import RequestLog
from service.webhooks.delivering import WebhookSender
from service.webhooks.registry import Webhook, Webhooks


class Service:
    """Every part of the service, as one process holds them."""

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        url = settings.require_redis_url()
        self.pacer = pacer = Pacer()
        self.client = client = connect(url, settings.connections, pacer.count)
        self.durability = durability = Durability(
            client, settings.wait_replicas, settings.accept_data_loss
        )
        self.store_check = StoreCheck(client, settings.require_secrets())
        self.apps = Apps(client)
        self.feeds = Feeds(client)
        self.deadlines = Deadlines(client)
        self.leases = Leases(client)
        archive = Archive(client, settings.archive, CACHED_BLOCKS, pacer.count)
        segments = Segments(client, archive)
        streams, read_models = Streams(client, archive, pacer.count), ReadModels(client, segments)

        self.tokens = Tokens(settings.require_secrets())
        self.rate_limits = RateLimits(Rates(client), settings.rate_limit)
        sealer = Sealer(settings.require_secrets())
        self.signer = Signer(settings.require_secrets(), SigningKeys(client))

        limits = ListenerLimits(allow_sockets(settings), per_caller=settings.rate_limit is not None)
        self.metrics = metrics = Metrics(Totals(client), Membership(client, "streams"), limits.held)
        self.request_log = RequestLog(metrics, settings)
        self.monitor = Monitor(client, durability, metrics, read_models, self.feeds, self.deadlines)

        self.cache = TableCache(streams, read_models, sealer)
        self.hub = Hub(Feeds(connect_for_feeds(url)), limits, pacer.caught_up)
        self.writer = Writer(streams, self.cache, sealer, durability, metrics, self.hub.publish)
        self.live_packs = LivePacks(self.deadlines, streams, self.cache, self.writer, sealer)

        self.follow_ups = FollowUps(client)
        self.players = players = Players(client, durability)
        self.player_tokens = PlayerTokens(players, sealer)
        references, wallet_streams = (
            References(client, durability),
            WalletStreams(client, durability),
        )
        self.wallets = wallets = Wallets(wallet_streams, references, metrics)
        self.guests = Guests(self.apps, players, self.player_tokens, wallets, self.rate_limits)
        buy_ins = BuyIns(self.writer, wallets)
        seat_finder = SeatFinder(client, streams, read_models)
        self.limits = PlayerLimits(client, durability)
        self.player_seats = PlayerSeats(players, seat_finder, self.writer, self.cache, streams)
        self.sightings = Sightings(players, wallets, self.player_seats, streams)
        self.presence = presence = Presence(Signs(client), streams, self.cache)

        rooms, places = Rooms(client, durability), Places(client, durability)
        closer = Closer(rooms, places, self.writer)
        self.directory = Directory(rooms, places, closer)
        self.previews = Previews(rooms, places, self.cache)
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
            streams,
            closer,
        )
        removals = Removals(self.writer, streams, durability)
        matcher = Matcher(self.cache, presence, removals)
        table_limit = TableLimit(client, settings.rate_limit)
        self.room_joiner = RoomJoiner(
            client,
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
            matcher,
            Mover(places, matcher, self.writer),
        )

        self.table_requests = TableRequests(
            self.writer,
            self.cache,
            streams,
            self.tokens,
            buy_ins,
            removals,
            self.limits,
            rooms.largest_buy_in,
        )
        self.attendance = Attendance(streams, read_models, self.cache)
        self.reader = Reader(streams, self.cache, self.signer)
        self.books = Books(
            read_models, self.feeds, Stalled(client), lambda it: self.cache.current(it).table
        )
        self.reports = Reports(client, self.books, AdjustmentTotals(client).by_day)
        self.history = History(streams, read_models, self.reader, self.books)
        self.proofs = Proofs(streams, read_models, self.reader, self.history, self.signer)
        self.statements = Statements(Postings(client, segments), read_models, streams, self.books)
        self.player_queries = PlayerQueries(client, players, self.books, sealer)
        self.wallet_queries = WalletQueries(client, wallets, wallet_streams)
        self.player_changes = PlayerChanges(
            players,
            self.limits,
            wallets,
            self.player_seats,
            self.statements,
            self.follow_ups,
            durability,
        )

        self.follower = Follower(self.hub, self.cache, self.reader, presence, self.apps)
        self.app_feed = feed = AppFeed(AppFeeds(client), streams, self.hub)

        hooks = Records(client, Webhook, keys.webhook, keys.webhooks)
        self.webhooks = Webhooks(hooks, feed, sealer, settings.webhook_allow_private)
        self.webhook_sender = WebhookSender(
            settings, self.webhooks, hooks, feed, streams, sealer, metrics
        )

        # These judge an archive as it is now, so they read through no cache.
        uncached = Streams(
            client, Archive(client, settings.archive, on_progress=pacer.count), pacer.count
        )
        self.archiver = Archiver(Eviction(client), uncached, self.feeds)
        self.reconciler = Reconciler(client, uncached, self.books)
        audits = Records(client, AuditRecord, keys.audit, keys.unfinished_audits)
        self.wallet_reconciler = WalletReconciler(client, wallet_streams)
        of_wallets = WalletAuditor(
            wallets,
            wallet_streams,
            WalletIndex(client),
            self.wallet_reconciler,
            uncached,
            self.feeds,
        )
        self.audits = Audits(
            audits,
            FinishedAudits(client),
            uncached,
            self.feeds,
            Lifetimes(client),
            self.books,
            self.reconciler,
            of_wallets,
        )

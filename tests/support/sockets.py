"""WebSocket clients for tests. Every message that they get is held to the spec."""

import json
import socket
import uuid
from contextlib import contextmanager, suppress
from urllib.parse import urlsplit

from websockets.client import ClientProtocol
from websockets.exceptions import ConnectionClosed
from websockets.frames import Frame, Opcode
from websockets.sync.client import connect
from websockets.uri import parse_uri

from tests.support.spec import check_schema

BUY = {"type": "buy_in", "player_id": "p1", "amount": 1}


def socket_url(table):
    return f"ws{table.api.target.removeprefix('http')}{table.path}/socket"


def hello(table, who=None, **more):
    """`who` is a seat's number or a credential, and by default the key."""
    return {"type": "hello", "token": table.tokens.get(who, who) or table.api.key, **more}


def act(action, act_id=None):
    return {"type": "act", "id": act_id or str(uuid.uuid4()), "action": action}


def end(reason):
    return {"type": "end", "reason": reason}


def problem_of(message):
    assert message["type"] == "problem", message
    return message["problem"]["status"], message["problem"]["code"]


def _checked(text):
    message = json.loads(text)
    check_schema(message, "SocketServerMessage")
    return message


class Socket:
    def __init__(self, link):
        self.link = link
        # Those of every update so far.
        self.events = []

    def send(self, message):
        self.link.send(json.dumps(message) if isinstance(message, dict) else message)

    def receive(self, seconds=30):
        text = self.link.recv(seconds)
        assert isinstance(text, str)
        message = _checked(text)
        self.events += message.get("events", ())
        return message

    def ask(self, message):
        """The next message, after sending this one."""
        self.send(message)
        return self.receive()

    def act(self, action, act_id=None):
        """The message that answers it."""
        self.send(sent := act(action, act_id))
        while (message := self.receive()).get("id") != sent["id"]:
            assert message["type"] == "update", message
        return message

    def until_seq(self, seq):
        """All the events so far, once that one has come."""
        while not self.events or self.events[-1]["seq"] < seq:
            assert self.receive()["type"] == "update"
        return self.events

    def rest(self):
        """The messages until the server closes the socket, and its close code."""
        messages = []
        with suppress(ConnectionClosed):
            while True:
                messages.append(self.receive())
        return messages, self.link.close_code


@contextmanager
def opened(table, **options):
    """A socket on which nothing has been said."""
    options = {"proxy": None, "max_queue": None, "ping_interval": None, **options}
    with connect(socket_url(table), open_timeout=30, **options) as link:
        yield Socket(link)


@contextmanager
def greeted(table, who=None, **options):
    """A socket that has caught up with the head."""
    with opened(table, **options) as client:
        first = client.ask(hello(table, who))
        assert (first["type"], first.get("events")) == ("update", []), first
        yield client


def frame(data, opcode=Opcode.TEXT, fin=True):
    data = json.dumps(data).encode() if isinstance(data, dict) else data
    return Frame(opcode, data, fin).serialize(mask=True)


class RawSocket:
    """A client that reads only when it is told to, and answers no ping.

    `early` is sent with the handshake.
    """

    def __init__(self, table, early=b""):
        self._protocol = ClientProtocol(parse_uri(socket_url(table)))
        self._protocol.send_request(self._protocol.connect())
        self.link = socket.socket()
        self.link.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4096)
        self.link.settimeout(30)
        self.link.connect(("127.0.0.1", urlsplit(table.api.target).port))
        self.link.sendall(b"".join(self._protocol.data_to_send()) + early)
        self.pings = 0

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.link.close()

    def messages(self):
        """Until the connection ends."""
        with suppress(ConnectionResetError):
            while data := self.link.recv(1 << 16):
                self._protocol.receive_data(data)
                for it in self._protocol.events_received():
                    if isinstance(it, Frame):
                        self.pings += it.opcode is Opcode.PING
                        if it.opcode is Opcode.TEXT:
                            yield _checked(bytes(it.data))

    @property
    def close_code(self):
        return self._protocol.close_rcvd and self._protocol.close_rcvd.code

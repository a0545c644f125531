"""Posting to a URL that an app chose, without letting it reach into the operator's network."""

import logging
from contextlib import suppress
from email.utils import mktime_tz, parsedate_tz
from typing import NamedTuple
from urllib.parse import urljoin

import gevent
import requests
from requests_hardened.client import HTTPSession
from requests_hardened.config import Config
from requests_hardened.ip_filter import InvalidIPAddress, filter_host
from urllib3.exceptions import HTTPError
from urllib3.util import parse_url

from service import clock
from service.rules.refusals import bad_field

DEADLINE_SECONDS = 15.0
# A day leaves an event several tries, and is well within what the app's feed keeps.
_LONGEST_WAIT_SECONDS = 86_400
_MOST_REDIRECTS = 3
_PRIVATE = "The address is private, and VINGTUN_WEBHOOK_ALLOW_PRIVATE is off."

# The library logs each blocked address, which the app already sees in its deliveries.
logging.getLogger("requests_hardened").setLevel(logging.ERROR)


class Reply(NamedTuple):
    """What came of one post. It was delivered if there is no `error`."""

    status: int | None
    error: str | None
    # How long the receiver asked to be left alone.
    wait_millis: int = 0


def check_url(url: str, allow_private: bool) -> None:
    """Refuse a URL that is malformed or private.

    This only gives an early, clear error. Each connection is checked again, as DNS can change.
    """
    try:
        parts = parse_url(url)
        (parts.host or "").encode("idna")
    except ValueError:
        parts = None
    if parts is None or parts.scheme not in ("http", "https") or not parts.host or parts.auth:
        raise bad_field("url", "Must be an http or https URL, with no user name or password.")
    if allow_private:
        return
    try:
        with suppress(requests.ConnectionError):
            filter_host(parts.host.strip("[]"), parts.port or 0, allow_loopback=False)
    except InvalidIPAddress:
        raise bad_field("url", _PRIVATE) from None


class WebhookClient(HTTPSession):
    """An HTTP session for one job's posts."""

    def __init__(self, allow_private: bool, allow_redirects: bool) -> None:
        config = Config(
            ip_filter_enable=not allow_private,
            ip_filter_allow_loopback_ips=False,
            never_redirect=True,
            default_timeout=(DEADLINE_SECONDS, DEADLINE_SECONDS),
            user_agent_override="Vingtun",
        )
        super().__init__(config)
        # A proxy from the environment would make the connection, past the guard.
        self.trust_env = False
        self._redirects = _MOST_REDIRECTS if allow_redirects else 0

    def get_redirect_target(self, resp: requests.Response) -> None:
        """Follow no redirect: requests would read its whole body, and follow some with an empty
        GET.
        """

    def deliver(self, url: str, body: bytes, headers: dict[str, str]) -> Reply:
        """Post one event.

        Errors are in our own words, since a library's would quote the URL and its secrets.
        """
        try:
            # The socket's timeout alone would let a receiver drip bytes for ever.
            with gevent.Timeout(DEADLINE_SECONDS):
                return self._follow(url, body, headers)
        except InvalidIPAddress:
            return Reply(None, _PRIVATE)
        except (requests.Timeout, gevent.Timeout):
            return Reply(None, f"No answer came within {DEADLINE_SECONDS:g} seconds.")
        except requests.exceptions.SSLError:
            return Reply(None, "The receiver's TLS certificate or handshake was not accepted.")
        except (requests.RequestException, HTTPError, ValueError):
            return Reply(None, "The receiver could not be reached.")

    def _follow(self, url: str, body: bytes, headers: dict[str, str]) -> Reply:
        for _ in range(self._redirects + 1):
            with self.post(url, body, headers=headers, stream=True) as response:
                # Reading a short body to its end lets the connection be used again.
                response.raw.read(1024, decode_content=False)
            if response.status_code // 100 == 2:
                return Reply(response.status_code, None)
            wait = _wait_millis(response.headers.get("Retry-After", "").strip())
            if not response.is_redirect:
                return Reply(response.status_code, "The status was not 2xx.", wait)
            url = urljoin(url, response.headers["Location"])
        return Reply(response.status_code, "The redirect was not followed.", wait)


def _wait_millis(retry_after: str) -> int:
    """The wait that a `Retry-After` asks for, in seconds or as a date. 0 if it is neither."""
    seconds = 0.0
    if retry_after.isdecimal():
        seconds = float(retry_after)
    else:
        with suppress(ValueError, OverflowError, IndexError):
            if date := parsedate_tz(retry_after):
                seconds = mktime_tz(date) - clock.now() / 1000
    return round(min(max(seconds, 0), _LONGEST_WAIT_SECONDS) * 1000)

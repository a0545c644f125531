"""Reading from a service with a key, and waiting out whatever will pass."""

import ipaddress
import time
from collections.abc import Callable, Mapping
from email.utils import parsedate_to_datetime
from typing import TypeVar
from urllib.parse import urlsplit

import msgspec
import requests

from service import clock
from service.audit.plain_text import plain_detail

# For one request, in all.
PATIENCE_SECONDS = 600
_LONGEST_PAUSE_SECONDS = 30
_TIMEOUTS = (10, 120)
# A proxy answers 502 or 504 while the service restarts.
_PASSING = (429, 502, 503, 504)
_MOST_JSON_BYTES = 2**26
_CUT_OFF = (
    requests.ConnectionError,
    requests.Timeout,
    requests.exceptions.ChunkedEncodingError,
    requests.exceptions.ContentDecodingError,
)

_T = TypeVar("_T")
Query = Mapping[str, str | int | None]


class DownloadError(Exception):
    """Why a download cannot go on, in a sentence for the user."""


class NotFound(DownloadError):
    """The service itself says that it has no such thing."""


class NotYet(Exception):
    """An answer that is worth asking for again."""

    def __init__(self, why: str, retry_after: int = 0) -> None:
        super().__init__(why)
        self.retry_after = retry_after


class _Problem(msgspec.Struct):
    code: str = ""
    detail: str = ""


def parse_url(text: str) -> str:
    """A service's URL in one spelling, or a `ValueError` that does not quote it."""
    try:
        url = urlsplit(text)
        fits = url.scheme in ("http", "https") and url.hostname and url.port != 0
    except ValueError:
        fits = False
    if not (fits and text.isprintable() and " " not in text and len(text) <= 2000):
        raise ValueError("It must be the service's address, such as https://cards.example.com.")
    if "@" in url.netloc or url.query or url.fragment:
        raise ValueError("It may have no user, query or fragment. The key goes in VINGTUN_KEY.")
    return f"{url.scheme}://{url.netloc.lower()}{url.path.rstrip('/').removesuffix('/v1')}"


def is_in_the_clear(url: str) -> bool:
    """Whether others on the network could read what is sent there."""
    parts = urlsplit(url)
    try:
        is_local = ipaddress.ip_address(parts.hostname or "").is_loopback
    except ValueError:
        is_local = parts.hostname == "localhost"
    return parts.scheme == "http" and not is_local


class Remote:
    """One service. The key goes to it alone, and is in nothing that this says."""

    def __init__(self, url: str, key: str, tell: Callable[[str], None]) -> None:
        """`tell` is told of each wait."""
        self.url, self._key, self._tell = url, key, tell
        # The service's time at its latest answer.
        self.time: int | None = None
        self._session = requests.Session()
        # A proxy from the environment could read the key, unless it only passes TLS along.
        self._session.trust_env = url.startswith("https:")
        # As `auth`, because ~/.netrc would replace a plain header.
        self._session.auth = self._with_key

    def close(self) -> None:
        self._session.close()

    def json(
        self,
        path: str,
        kind: type[_T],
        query: Query | None = None,
        check: Callable[[_T], None] = lambda answer: None,
    ) -> _T:
        """`check` may raise `NotYet`, or a `ValueError` if the answer is malformed."""

        def read(response: requests.Response) -> _T:
            try:
                answer = msgspec.json.decode(_body(response), type=kind)
                check(answer)
            except (ValueError, RecursionError) as error:
                if "truncated" in str(error):
                    raise NotYet("An answer was cut short.") from None
                why = f"The answer to {path} is not what Vingtun's would be: {error}."
                raise DownloadError(self._safe(why)) from None
            return answer

        return self.get(path, query, read)

    def get(self, path: str, query: Query | None, read: Callable[[requests.Response], _T]) -> _T:
        """What `read` makes of the answer. If it raises `NotYet` or is cut off, it gets another."""
        waited, pause = 0, 1
        while True:
            try:
                return self._try(path, query, read)
            except NotYet as setback:
                why, seconds = self._safe(str(setback)), max(setback.retry_after, pause)
            if (waited := waited + seconds) > PATIENCE_SECONDS:
                raise DownloadError(f"{why} Run the same command later, to go on from here.")
            self._tell(f"{why} Trying again in {seconds} s.")
            time.sleep(seconds)
            pause = min(2 * pause, _LONGEST_PAUSE_SECONDS)

    def _try(self, path: str, query: Query | None, read: Callable[[requests.Response], _T]) -> _T:
        try:
            with self._session.get(
                self.url + path, params=query, stream=True, allow_redirects=False, timeout=_TIMEOUTS
            ) as response:
                self.time = _time_of(response)
                if response.status_code != 200:
                    raise self._refusal(path, response)
                return read(response)
        except requests.RequestException as error:
            # An address that has never answered is more likely wrong than busy.
            if self.time is not None and isinstance(error, _CUT_OFF):
                raise NotYet("The connection to the service failed.") from None
            why = f"{self.url} cannot be reached: {_root_of(error)}"
            raise DownloadError(self._safe(why)) from None

    def _refusal(self, path: str, response: requests.Response) -> Exception:
        status = response.status_code
        if response.is_redirect:
            place = response.headers["Location"].partition("/v1/")[0]
            why = f"The service redirects to {place}. The key is not sent on"
            return DownloadError(self._safe(f"{why}: if you trust that address, give it as URL."))
        try:
            problem = msgspec.json.decode(_body(response), type=_Problem)
        except (ValueError, RecursionError):
            problem = _Problem()
        why = f"The service answered {status} to {path}. {problem.detail}".strip()
        if status in _PASSING:
            asked = response.headers.get("Retry-After", "")
            return NotYet(why, int(asked) if asked.isdecimal() and len(asked) < 10 else 0)
        if status in (401, 403):
            why += " VINGTUN_KEY must be an auditor's or operator's key of this service."
        elif status == 404 and path == "/v1/keys/me":
            why += " Check the URL, and that the service is of this release or later."
        return (NotFound if problem.code == "not_found" else DownloadError)(self._safe(why))

    def _with_key(self, request: requests.PreparedRequest) -> requests.PreparedRequest:
        request.headers["Authorization"] = f"Bearer {self._key}"
        return request

    def _safe(self, text: str) -> str:
        """An error page may well repeat the request's headers."""
        return plain_detail(text.replace(self._key, "[the key]"))


def _body(response: requests.Response) -> bytes:
    body = bytearray()
    for chunk in response.iter_content(2**16):
        body += chunk
        if len(body) > _MOST_JSON_BYTES:
            raise ValueError(f"it is over {_MOST_JSON_BYTES:,} bytes long")
    return bytes(body)


def _time_of(response: requests.Response) -> int:
    try:
        return int(parsedate_to_datetime(response.headers.get("Date", "")).timestamp() * 1000)
    except ValueError:
        return clock.now()


def _root_of(error: BaseException) -> BaseException:
    while deeper := error.__cause__ or error.__context__:
        error = deeper
    return error

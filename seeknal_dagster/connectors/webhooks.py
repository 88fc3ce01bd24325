"""Posting a JSON file to a URL.

The URL and the headers may hold tokens, and the errors of `requests` and the server's answer may
repeat them, so no message quotes any of these.
"""

import re
import time
from collections.abc import Mapping
from dataclasses import dataclass, field
from http.client import responses
from pathlib import Path

from seeknal_dagster.errors import BuildError

PAUSES = (0.5, 2.0)
"""The seconds to wait before each further attempt."""

_TRY_AGAIN = (408, 429)
_HOST = re.compile(r"https?://(?:[^/?#]*@)?([^/?#@]+)", re.IGNORECASE)


class _PassingError(BuildError):
    """A failure that another attempt may not meet."""


@dataclass(frozen=True)
class Endpoint:
    url: str
    headers: Mapping[str, str] = field(repr=False)
    login: tuple[str, str] | None = field(repr=False)
    timeout: float = field(repr=False)

    @property
    def host(self) -> str:
        found = _HOST.match(self.url)
        return found[1] if found else "its URL"

    def post(self, body: Path, idempotency_key: str) -> None:
        """The key is the same on each attempt, so that a server can tell a repeat."""
        if not _HOST.match(self.url):
            raise BuildError("`url` must start with http:// or https:// and a host.")
        headers = {"Content-Type": "application/json", "Idempotency-Key": idempotency_key}
        for pause in (*PAUSES, None):
            try:
                self._attempt(body, {**headers, **self.headers})
                return
            except _PassingError as error:
                if pause is None:
                    raise BuildError(f"{error} It was tried {len(PAUSES) + 1} times.") from None
                time.sleep(pause)

    def _attempt(self, body: Path, headers: Mapping[str, str]) -> None:
        import requests

        try:
            with (
                body.open("rb") as data,
                requests.post(
                    self.url,
                    data=data,
                    headers=headers,
                    auth=self.login,
                    timeout=self.timeout,
                    allow_redirects=False,  # Following one would turn it into a GET with no rows.
                    stream=True,
                ) as response,
            ):
                status = response.status_code
        except requests.Timeout:
            raise _PassingError(f"No answer came within `timeout` ({self.timeout:g} s).") from None
        except requests.exceptions.SSLError:
            raise BuildError("The TLS connection failed. Check the server's certificate.") from None
        except requests.ConnectionError:
            raise _PassingError("The connection failed. Check `url` and the server.") from None
        except (requests.RequestException, ValueError) as error:
            cause = type(error).__name__
            raise BuildError(f"{cause}. Check `url`, `headers` and `auth`.") from None
        answer = f"The server answered {status} {responses.get(status, '')}".rstrip()
        if status >= 500 or status in _TRY_AGAIN:
            raise _PassingError(f"{answer}.")
        if status >= 400:
            raise BuildError(f"{answer}. Check `url`, `headers` and `auth`.")
        if status >= 300:
            raise BuildError(f"{answer}. Set `url` to the address that it redirects to.")

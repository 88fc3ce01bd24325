"""pyiceberg's REST catalog, which has no setting for a timeout."""

from functools import partial
from typing import Any

from pyiceberg.catalog.rest import RestCatalog

TIMEOUTS = (10, 120)
"""Seconds to accept a connection, and to answer."""


class ImpatientCatalog(RestCatalog):
    def __init__(self, name: str, **properties: Any) -> None:
        if not {"token", "credential"} & properties.keys():
            properties["auth"] = {"type": "noop"}  # Or it sends the token "None".
        super().__init__(name, **properties)

    def _config_headers(self, session: Any) -> None:
        """The only call between making a session and logging in with it."""
        super()._config_headers(session)
        session.request = partial(session.request, timeout=TIMEOUTS)

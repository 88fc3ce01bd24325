"""An exposure: where a node's data goes when it leaves the project."""

from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Annotated, Any, Literal, Self

from pydantic import AliasChoices, Field, PositiveFloat, field_serializer, model_validator

from seeknal_dagster.connectors.exports import ExportFormat
from seeknal_dagster.connectors.registry import target_connector
from seeknal_dagster.connectors.webhooks import Endpoint
from seeknal_dagster.kinds.spec import NodeSpec, Output, Target
from seeknal_dagster.kinds.targets.exposures import (
    ApiTarget,
    DatabaseTarget,
    FileTarget,
    NotificationTarget,
    UnsupportedTarget,
    exposed_table,
)
from seeknal_dagster.models import Lowered, Section
from seeknal_dagster.project.secrets import without_secrets
from seeknal_dagster.project.settings import PRODUCTION

if TYPE_CHECKING:
    from seeknal_dagster.kinds.context import BuildContext

ExposureType = Literal[
    "file", "report", "api", "notification", "database", "starrocks_materialized_view"
]


class _FileOptions(Section):
    path: str = Field(validation_alias=AliasChoices("path", "url"), min_length=1)
    format: Annotated[ExportFormat, Lowered] = "csv"


class _DatabaseOptions(Section):
    table: str
    type: Annotated[str | None, Lowered] = None


class _RequestOptions(Section):
    url: str | None = None
    headers: dict[str, str | bool] = Field(default_factory=dict)
    auth: Any = None
    timeout: PositiveFloat = 30
    channel: Annotated[Literal["webhook", "slack", "email"], Lowered] = "webhook"
    message: str | None = None
    payload: Any = None

    def endpoint(self) -> Endpoint:
        if not self.url:
            raise ValueError("The key `url` is required. Give the address to post to.")
        headers = {
            name: str(value).lower() if isinstance(value, bool) else str(value)
            for name, value in self.headers.items()
        }
        login = None
        match self.auth:
            case None:
                pass
            case [user, password] | {"username": user, "password": password}:
                login = str(user), str(password)
            case str(token) | {"token": token}:
                scheme = "" if " " in str(token) else "Bearer "
                headers = {"Authorization": f"{scheme}{token}", **headers}
            case _:  # The value is not shown, since it is a secret.
                raise ValueError("`auth` must be {username, password}, {token}, or a token.")
        return Endpoint(str(self.url), headers, login, self.timeout)


class Exposure(NodeSpec):
    reads_params = True

    type: Annotated[ExposureType, Lowered]
    url: str | None = None
    """The address to post to, or the file to write. Like the keys below, it may be in `params`."""
    auth: Any = None
    """`{username, password}`, `{token}`, or a bearer token."""
    timeout: PositiveFloat | None = None
    """The seconds to wait for the server, by default 30."""
    message: str | None = None
    """The text of a notification."""
    payload: Any = None
    """The whole JSON body of a notification."""

    @cached_property
    def target(self) -> Target | None:
        options = {
            key: getattr(self, key) for key in ("url", "auth", "timeout", "message", "payload")
        }
        options |= {key: value for key, value in self.params.items() if value is not None}
        match self.type:
            case "report":
                return None
            case "file":
                file = _FileOptions.model_validate(options)
                return FileTarget(str(file.path), file.format)
            case "database":
                type = _DatabaseOptions.model_validate(self.params).type
                type = type or ("duckdb" if "path" in self.params else "postgresql")
                return DatabaseTarget(target_connector(type, self.params))
            case "api":
                return ApiTarget(_RequestOptions.model_validate(options).endpoint())
            case "notification":
                request = _RequestOptions.model_validate(options)
                if request.channel == "email":
                    reason = "E-mail is not supported. Use the channel webhook or slack."
                    return UnsupportedTarget("e-mail", reason)
                is_slack = request.channel == "slack"
                return NotificationTarget(
                    request.endpoint(), is_slack, request.message, request.payload
                )
        place = options.get("mv_name") or "the database"
        reason = f"Exposures of type {self.type} are not supported, so nothing was written."
        return UnsupportedTarget(str(place), reason)

    @model_validator(mode="after")
    def _has_a_place(self) -> Self:
        self.target  # noqa: B018
        return self

    @field_serializer("params")
    def _fingerprinted_params(self, params: dict[str, Any]) -> Any:
        """A database's new password is no reason to write again."""
        return without_secrets(params) if self.type == "database" else params

    def build(self, context: BuildContext) -> Output:
        if self.type in ("file", "api"):
            exposed_table(context)  # A missing table fails in every environment.
        return Output()

    def targets(self, environment: str) -> Sequence[Target]:
        if isinstance(self.target, DatabaseTarget):
            return [DatabaseTarget.of(self.target.connector, environment)]
        return [self.target] if self.target and environment == PRODUCTION else []

    @property
    def why_not_spark(self) -> str | None:
        return None if self.type in ("file", "api", "database") else "It sends no rows."

    def labels(self) -> tuple[str, ...]:
        return (self.target.format,) if isinstance(self.target, FileTarget) else ()

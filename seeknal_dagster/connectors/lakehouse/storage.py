"""The `AWS_*` variables, under the names that each library has for them."""

from collections.abc import Mapping

ENDPOINT, REGION = "AWS_ENDPOINT_URL", "AWS_REGION"
ALLOW_HTTP = "AWS_ALLOW_HTTP"

_IN_ICEBERG_AND_HADOOP = {
    ENDPOINT: ("s3.endpoint", "endpoint"),
    REGION: ("s3.region", "endpoint.region"),
    "AWS_ACCESS_KEY_ID": ("s3.access-key-id", "access.key"),
    "AWS_SECRET_ACCESS_KEY": ("s3.secret-access-key", "secret.key"),
    "AWS_SESSION_TOKEN": ("s3.session-token", "session.token"),
}


def s3_login(variables: Mapping[str, str]) -> dict[str, str]:
    login = {name: variables[name] for name in _IN_ICEBERG_AND_HADOOP if variables.get(name)}
    # Without a region, a client asks AWS about the bucket, even if the bucket is elsewhere.
    region = variables.get("AWS_DEFAULT_REGION") or ("us-east-1" if ENDPOINT in login else None)
    return {REGION: region, **login} if region else login


def is_only_login(options: Mapping[str, str]) -> bool:
    return {name.upper() for name in options} <= {*_IN_ICEBERG_AND_HADOOP, ALLOW_HTTP}


def for_deltalake(variables: Mapping[str, str], options: Mapping[str, str]) -> dict[str, str]:
    """Other options than these may be deltalake's other names for them, so they stand alone."""
    if not is_only_login(options):
        return dict(options)
    login = s3_login({**variables, **{name.upper(): value for name, value in options.items()}})
    return login | ({ALLOW_HTTP: "true"} if login.get(ENDPOINT, "").startswith("http:") else {})


def for_iceberg(login: Mapping[str, str]) -> dict[str, str]:
    names = _IN_ICEBERG_AND_HADOOP
    properties = {names[name][0]: value for name, value in login.items()}
    # pyiceberg needs neither of these, and Iceberg's Java library needs both.
    if REGION in login:
        properties["client.region"] = login[REGION]
    if ENDPOINT in login:
        properties["s3.path-style-access"] = "true"
    return properties


def for_hadoop(login: Mapping[str, str], bucket: str) -> dict[str, str]:
    names = _IN_ICEBERG_AND_HADOOP
    settings = {names[name][1]: value for name, value in login.items() if name in names}
    if ENDPOINT in login:
        settings["path.style.access"] = "true"
    return {f"fs.s3a.bucket.{bucket}.{key}": value for key, value in settings.items()}

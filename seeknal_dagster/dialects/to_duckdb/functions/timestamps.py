"""Times of day, instants and zones. A `timestamp` parameter arrives as a wall-clock time."""

from seeknal_dagster.dialects.to_duckdb.functions.convert import read_time
from seeknal_dagster.dialects.to_duckdb.functions.dates import DATE_UNITS, truncate
from seeknal_dagster.dialects.to_duckdb.functions.definition import VARIES, Category
from seeknal_dagster.dialects.to_duckdb.semantics import intervals
from seeknal_dagster.dialects.to_duckdb.semantics.casts import cast
from seeknal_dagster.dialects.to_duckdb.semantics.clock import (
    epoch_seconds,
    from_wall_clock,
    utc_to_zone,
    wall_clock,
    zone_to_utc,
)
from seeknal_dagster.dialects.to_duckdb.semantics.coercion import as_timestamp, coerce
from seeknal_dagster.dialects.to_duckdb.semantics.date_patterns import format_time
from seeknal_dagster.dialects.to_duckdb.semantics.values import (
    Refusal,
    Value,
    fail,
    let,
    once,
    typed,
    unless_null,
)
from seeknal_dagster.engines.datatypes import (
    BIGINT,
    DATE,
    DOUBLE,
    INT,
    INTERVAL,
    STRING,
    TIMESTAMP,
    TIMESTAMP_NTZ,
    TINYINT,
    decimal,
)

category = Category("Date / Time")

_NOON = "TIMESTAMP '2024-02-29 12:30:45.5'"
_STANDARD = "'yyyy-MM-dd HH:mm:ss'"
_TIME_UNITS = DATE_UNITS | {
    "day": ["day", "dd"],
    **{unit: [unit] for unit in ("hour", "minute", "second", "millisecond", "microsecond")},
}
_MONTHS = intervals.MONTHS | {"quarter": 3}
_PARTS = {
    spelling: form
    for spellings, form in {
        "year y years yr yrs": "year({})",
        "yearofweek": "isoyear({})",
        "quarter qtr": "quarter({})",
        "month mon mons months": "month({})",
        "week w weeks": "week({})",
        "day d days": "day({})",
        "dayofweek dow": "dayofweek({}) + 1",
        "dayofweek_iso dow_iso": "isodow({})",
        "doy": "dayofyear({})",
        "hour h hours hr hrs": "hour({})",
        "minute m min mins minutes": "minute({})",
        "second s sec seconds secs": "microsecond({}) * 0.000001",
    }.items()
    for spelling in spellings.split()
}

category.add(
    "current_timestamp() -> timestamp",
    "The present instant.",
    ("1", VARIES),
    "now()",
    aliases="now",
)
category.add(
    "localtimestamp() -> timestamp_ntz", "The present time, with no zone.", ("1", VARIES), "now()"
)
category.add("current_timezone() -> string", "The session's zone.", ("1", "UTC"), "'UTC'")
category.add("hour(input: timestamp) -> int", "The hour.", (_NOON, "12"), "hour({input})")
category.add("minute(input: timestamp) -> int", "The minute.", (_NOON, "30"), "minute({input})")
category.add(
    "second(input: timestamp) -> int", "The whole second.", (_NOON, "45"), "second({input})"
)


@category.define(
    "date_part(field: string, input: any)",
    "One field, such as `year`, `week`, `dow`, `doy` or `second` (with its fraction).",
    (_NOON, "second", "45.500000"),
    aliases="datepart",
    lenient="date_part({field}, try_cast({input} AS TIMESTAMP))",
)
def _date_part(field: Value, value: Value) -> Value:
    form = _PARTS.get(field.require_constant("A field name").lower())
    if form is None or not (value.type.is_temporal or value.type.labels or value.type == STRING):
        raise Refusal(f"Extracting {field} from {value.type}")
    unit = form.partition("(")[0]
    type_ = decimal(8, 6) if unit == "microsecond" else INT
    if value.type.name == "interval":
        whole = intervals.count(value, "month" if unit in _MONTHS else "microsecond")
        span = f"to_months({whole})" if unit in _MONTHS else intervals.of_microseconds(whole)
        return typed(form.format(span), TINYINT if unit in ("month", "hour", "minute") else type_)
    is_time = unit in ("hour", "minute", "microsecond")
    return typed(
        form.format(wall_clock(as_timestamp(value)) if is_time else coerce(value, DATE)), type_
    )


category.add(
    "date_format(input: timestamp, format: string)",
    "Writes the time by a date pattern.",
    (_NOON, "EEE d MMM yyyy 'at' HH:mm", "Thu 29 Feb 2024 at 12:30"),
    lambda moment, format: format_time(moment, format.require_constant("A date pattern")),
)
category.add(
    "date_trunc(unit: string, input: timestamp)",
    "The start of the unit, from `year` down to `microsecond`.",
    (_NOON, "hour", "2024-02-29 12:00:00"),
    lambda unit, moment: from_wall_clock(truncate(moment, unit, _TIME_UNITS)),
)


@category.define(
    "months_between(input: timestamp, start: timestamp, round: boolean = True)",
    "The months from `start`, with part of a month in 31sts, to 8 places.",
    ("DATE '2024-03-15'", "2024-01-31", "1.48387097"),
)
def _months_between(end: Value, start: Value, rounds: Value) -> Value:
    def seconds_in_month(moment: Value) -> str:
        return f"({epoch_seconds(moment)} - epoch_us(date_trunc('month', {moment})) // 1000000)"

    whole = f"date_diff('month', {start}, {end})"
    are_last_days = " AND ".join(f"last_day({m}) = CAST({m} AS DATE)" for m in (end, start))
    exact = f"({whole} + ({seconds_in_month(end)} - {seconds_in_month(start)}) / 2678400)"
    return typed(
        f"CASE WHEN day({end}) = day({start}) OR {are_last_days} THEN {whole} "
        f"WHEN {rounds} THEN floor({exact} * 1e8 + 0.5e0) / 1e8 ELSE {exact} END",
        DOUBLE,
    )


def _in_known_zone(moved: str, moment: Value, zone: Value) -> str:
    return f"coalesce({moved}, {unless_null(fail('Not a time zone', zone), moment)})"


def _unit(unit: Value) -> str:
    name = str(unit.require_constant("A unit")).lower()
    if name not in _MONTHS | intervals.MICROSECONDS:
        raise Refusal(f"The unit '{name}'")
    return name


@category.define(
    "timestampadd(unit: unit, amount: bigint, input: any)",
    "The time that many units later.",
    (_NOON, "HOUR", 12, "2024-03-01 00:30:45.5"),
    lenient="timestampadd({unit}, {amount}, try_cast({input} AS TIMESTAMP))",
)
def _timestampadd(unit: Value, amount: Value, moment: Value) -> Value:
    name, moment = _unit(unit), as_timestamp(moment)
    if name in _MONTHS:
        span = f"to_months(CAST({amount} * {_MONTHS[name]} AS INTEGER))"
    else:
        span = f"to_microseconds({amount} * {intervals.MICROSECONDS[name]})"
    return from_wall_clock(f"{wall_clock(moment)} + {span}", moment.type)


@category.define(
    "timestampdiff(unit: unit, start: timestamp, input: timestamp)",
    "The whole units from `start` to the time.",
    (_NOON, "DAY", "2024-02-27 13:00:00", "1"),
)
def _timestampdiff(unit: Value, start: Value, end: Value) -> Value:
    name = _unit(unit)
    if name not in _MONTHS:
        return typed(
            f"(epoch_us({end}) - epoch_us({start})) // {intervals.MICROSECONDS[name]}", BIGINT
        )
    into_end, into_start = (
        f"epoch_us({m}) - epoch_us(date_trunc('month', {m}))" for m in (end, start)
    )
    months = let(
        f"date_diff('month', {start}, {end})",
        lambda n: f"{n} - if(sign({n}) * ({into_end} - ({into_start})) < 0, sign({n}), 0)",
    )
    return typed(f"{months} // {_MONTHS[name]}", BIGINT)


@category.define(
    f"unix_timestamp(input: any?, format: string = {_STANDARD})",
    "The seconds since 1970, of a time or of text in a date pattern.",
    ("'1970-01-02'", "yyyy-MM-dd", "86400"),
    aliases="to_unix_timestamp",
    lenient="unix_timestamp(try_to_timestamp({input}, {format}))",
)
def _unix_timestamp(value: Value | None, format: Value) -> Value:
    moment = read_time(value, format, TIMESTAMP) if value else Value("now()", TIMESTAMP)
    return typed(f"epoch_us({moment}) // 1000000", BIGINT)


@category.define(
    f"from_unixtime(input: bigint, format: string = {_STANDARD})",
    "Writes seconds since 1970 by a date pattern.",
    ("86400", "1970-01-02 00:00:00"),
    safe_when="{input} BETWEEN -9e12 AND 9e12",
)
def _from_unixtime(seconds: Value, format: Value) -> Value:
    pattern = format.require_constant("A date pattern")
    # Spark does not check this product, so it wraps around.
    wrapped = f"((CAST({seconds} AS HUGEINT) * 1000000 + {2**63}) & {2**64 - 1}) - {2**63}"
    fits = f"{seconds} BETWEEN -9000000000000 AND 9000000000000"
    micros = f"if({fits}, {seconds} * 1000000, CAST({wrapped} AS BIGINT))"
    moment = Value(f"make_timestamp({micros})", TIMESTAMP_NTZ)
    return once(lambda time: format_time(time, pattern), moment)


category.add(
    "unix_seconds(input: timestamp)",
    "The seconds since 1970.",
    (_NOON, "1709209845"),
    lambda moment: typed(epoch_seconds(moment), BIGINT),
)
category.add(
    "unix_millis(input: timestamp) -> bigint",
    "The milliseconds since 1970.",
    (_NOON, "1709209845500"),
    "(epoch_us({input}) - (epoch_us({input}) % 1000 + 1000) % 1000) // 1000",
)
category.add(
    "unix_micros(input: timestamp) -> bigint",
    "The microseconds since 1970.",
    (_NOON, "1709209845500000"),
    "epoch_us({input})",
)


@category.define(
    "timestamp_seconds(input: number)",
    "The instant that many seconds after 1970 began.",
    ("90", "1970-01-01 00:01:30"),
    safe_when="{input} BETWEEN -9e12 AND 9e12",
)
def _timestamp_seconds(seconds: Value) -> Value:
    if seconds.type.is_floating:
        seconds = typed(f"CASE WHEN isfinite({seconds}) THEN {seconds} END", seconds.type)
    return cast(seconds, TIMESTAMP)


category.add(
    "timestamp_millis(input: bigint) -> timestamp",
    "The instant that many milliseconds after 1970 began.",
    ("1500", "1970-01-01 00:00:01.5"),
    "make_timestamp({input} * 1000)",
    safe_when="{input} BETWEEN -9e15 AND 9e15",
)
category.add(
    "timestamp_micros(input: bigint) -> timestamp",
    "The instant that many microseconds after 1970 began.",
    ("1500", "1970-01-01 00:00:00.0015"),
    "make_timestamp({input})",
)
category.add(
    "from_utc_timestamp(input: timestamp, timezone: string)",
    "What clocks in the zone show at this UTC time.",
    (_NOON, "Asia/Jakarta", "2024-02-29 19:30:45.5"),
    lambda moment, zone: from_wall_clock(_in_known_zone(utc_to_zone(moment, zone), moment, zone)),
)
category.add(
    "to_utc_timestamp(input: timestamp, timezone: string)",
    "The UTC time at which clocks in the zone show this.",
    (_NOON, "Asia/Jakarta", "2024-02-29 05:30:45.5"),
    lambda moment, zone: from_wall_clock(_in_known_zone(zone_to_utc(moment, zone), moment, zone)),
)
category.add(
    "convert_timezone(from: string, to: string, input: timestamp)",
    "What clocks in one zone show when those in another show this.",
    (_NOON, "Europe/Paris", "Asia/Tokyo", "2024-02-29 20:30:45.5"),
    lambda source, target, moment: typed(
        let(zone_to_utc(moment, source), lambda utc: utc_to_zone(utc, target)), TIMESTAMP_NTZ
    ),
)


def _microseconds(seconds: Value) -> str:
    return f"CAST(CAST({cast(seconds, decimal(18, 6))} AS DECIMAL(38, 6)) * 1000000 AS BIGINT)"


def _add_make_timestamp(name: str, meaning: str, lenient: bool = False) -> None:
    def make(*parts: Value) -> Value:
        year, month, day, hour, minute, second = parts
        micros = _microseconds(second)
        date = f"TRY_CAST(printf('%04d-%d-%d', {year}, {month}, {day}) AS DATE)"
        is_valid = (
            f"{hour} BETWEEN 0 AND 23 AND {minute} BETWEEN 0 AND 59 AND {second} BETWEEN 0 AND 60"
        )
        time = f"to_hours({hour}) + to_minutes({minute}) + to_microseconds({micros})"
        sql = f"CASE WHEN {is_valid} THEN {date} + ({time}) END"
        if not lenient:
            written = " || ' ' || ".join(map(str, parts))
            sql = f"coalesce({sql}, {fail('Not a time', written)})"
        return from_wall_clock(sql, TIMESTAMP_NTZ if name.endswith("ntz") else TIMESTAMP)

    category.add(
        f"{name}(input: int, month: int, day: int, hour: int, minute: int, second: number)",
        meaning,
        ("2024", 2, 29, 12, 30, 45.5, "2024-02-29 12:30:45.5"),
        make,
        lenient=name if lenient else f"try_{name}",
    )


_add_make_timestamp("make_timestamp", "The instant with this year and these fields, in UTC.")
_add_make_timestamp("make_timestamp_ntz", "The time with this year and these fields.")
_add_make_timestamp("try_make_timestamp", "As `make_timestamp`, or NULL.", lenient=True)
_add_make_timestamp("try_make_timestamp_ntz", "As `make_timestamp_ntz`, or NULL.", lenient=True)

category.add(
    "make_dt_interval(days: int = 0, hours: int = 0, minutes: int = 0, seconds: number = 0)",
    "An interval of days and time.",
    ("DATE '2024-02-29' + make_dt_interval(1, 2)", "2024-03-01 02:00:00"),
    lambda days, hours, minutes, seconds: intervals.of_microseconds(
        f"(({days}::BIGINT * 24 + {hours}) * 60 + {minutes}) * 60000000 + {_microseconds(seconds)}"
    ),
    sql_only=True,
)
category.add(
    "make_ym_interval(years: int = 0, months: int = 0)",
    "An interval of years and months.",
    ("DATE '2024-02-29' + make_ym_interval(1, 1)", "2025-03-29"),
    lambda years, months: Value(f"to_months({years} * 12 + {months})", intervals.YEAR_TO_MONTH),
    sql_only=True,
)


@category.define(
    "make_interval(years: int = 0, months: int = 0, weeks: int = 0, days: int = 0, "
    "hours: int = 0, minutes: int = 0, seconds: number = 0)",
    "An interval of months, days and time, to add to a date or a timestamp.",
    ("DATE '2024-02-29' + make_interval(0, 1, 1)", "2024-04-05"),
    sql_only=True,
)
def _make_interval(*amounts: Value) -> Value:
    *whole, seconds = amounts
    units = ("years", "months", "weeks", "days", "hours", "minutes")
    spans = [f"to_{unit}({amount})" for unit, amount in zip(units, whole, strict=True)]
    return Value(f"({' + '.join(spans)} + to_microseconds({_microseconds(seconds)}))", INTERVAL)

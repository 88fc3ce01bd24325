"""A user's functions, for the `udf` cases."""

import datetime


def describe(number, text, words):
    return f"{words.get(number, number)}:{text!r}"


def summary(tags, address, placed_at):
    return {"tags": len(tags or []), "city": address and address["city"], "at": placed_at}


def add(left, right):
    return left + right


def next_day(times):
    assert times.dt.tz is None
    return times + datetime.timedelta(days=1)


def add_batches(batches):
    for left, right in batches:
        yield left + right


def drop_first(batches):
    for series in batches:
        yield series[1:]


def spread(values):
    return values.max() - values.min()


def known(frames):
    for frame in frames:
        yield frame.dropna()[["g", "v"]]


def head(key, frame):
    return frame[["t"]].head(1).assign(key=key[0])


def broken(frame):
    raise ValueError(f"no luck with {frame.iloc[0].tolist()}")

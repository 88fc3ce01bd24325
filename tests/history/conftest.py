from tests.history.layouts import either_layout  # noqa: F401

"""The base classes of everything that is read from YAML."""

from pydantic import BaseModel, ConfigDict


class StrictModel(BaseModel):
    """Configuration that we define: frozen, and an unknown key is a fault."""

    # Deferred, so that a command pays only for the models that its project uses.
    model_config = ConfigDict(
        frozen=True,
        extra="forbid",
        defer_build=True,
        use_attribute_docstrings=True,
        validate_by_name=True,
    )


class OpenModel(StrictModel):
    """Configuration that Seeknal defines, in which real projects carry extra keys."""

    model_config = ConfigDict(extra="ignore")

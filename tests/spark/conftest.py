import pytest


@pytest.fixture
def shop(project, spark):
    """A project whose runs use the Spark application of the `spark` fixture."""
    project.write("seeknal.yml", "engine: spark")
    return project

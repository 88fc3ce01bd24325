"""Each peer in a virtual environment of its own, since their requirements conflict."""

import subprocess
import sys
from functools import cache
from pathlib import Path

WORK = Path(__file__).with_name(".work")
OURS = Path(sys.executable).parent

_REQUIREMENTS = {
    "seeknal": ["seeknal==2.13.0"],
    # dbt-core 1.12 downloads a binary as it installs.
    "dbt": ["dagster-dbt==0.29.27", "dbt-core<1.12", "dbt-duckdb"],
    "sqlmesh": ["sqlmesh==0.236.*", "duckdb<2"],
    "dlt": ["dlt[duckdb,parquet]==1.34.*"],
    "tpch": ["tpchgen-cli"],
}
# The one that dbt-core 1.11 asks for does not import on Python 3.14.
_OVERRIDES = "mashumaro[msgpack]>=3.17"


@cache
def peer(name):
    """The folder of a peer's programs. It is installed on first use."""
    venv = WORK / "peers" / name
    if not (venv / "installed").exists():
        uv = [sys.executable, "-m", "uv", "--quiet"]
        subprocess.run([*uv, "venv", "--clear", "--python", sys.executable, venv], check=True)
        (overrides := venv / "overrides.txt").write_text(_OVERRIDES)
        install = [*uv, "pip", "install", "--python", venv, "--overrides", overrides]
        subprocess.run([*install, *_REQUIREMENTS[name]], check=True)
        (venv / "installed").touch()
    return venv / "bin"

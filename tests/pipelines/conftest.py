from dataclasses import dataclass
from textwrap import dedent

import pytest

from tests.projects import Project

IMPORTS = "import pandas as pd\nfrom seeknal.pipeline import *\n"


@dataclass
class Shop(Project):
    FILE = "seeknal/pipelines/nodes.py"

    def python(self, code, file=FILE):
        """The code starts on the file's third line."""
        return self.write(file, IMPORTS + dedent(code).lstrip("\n"))

    def returning(self, *body):
        """`transform.out`, whose function has these lines."""
        lines = "".join(f"    {line}\n" for line in body)
        return self.python(f"@transform(inputs=['source.orders'])\ndef out(ctx):\n{lines}")

    def error(self, id="transform.out"):
        return self.run(code=1).nodes[id]["error"]

    def fault(self):
        return self.cli("parse", code=2).err

    def manifest(self):
        return self.cli("parse", "--format", "json").json

    def types(self, id):
        return dict(self.rows(f"SELECT column_name, column_type FROM (DESCRIBE {id})"))


@pytest.fixture
def shop(project):
    shop = Shop(project.root)
    shop.source("orders", "id,amount,day\n1,10,2025-01-01\n2,20,2025-01-02\n")
    return shop

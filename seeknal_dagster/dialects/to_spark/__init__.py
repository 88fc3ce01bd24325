"""DuckDB SQL as Spark SQL that gives the same columns and values, or a refusal by name.

DuckDB itself binds the query against empty tables. Its plan has every name resolved, every star
and macro expanded and every implicit cast spelled out, so only typed operators are left to write.
"""

from seeknal_dagster.dialects.to_spark.refusal import Untranslatable
from seeknal_dagster.dialects.to_spark.translation import Translation, translate
from seeknal_dagster.engines.spark.session import view_name

__all__ = ["Translation", "Untranslatable", "translate", "view_name"]

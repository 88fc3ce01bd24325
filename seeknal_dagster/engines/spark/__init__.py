"""The distributed engine. Importing these modules does not import PySpark."""

"""Excel workbooks as a source."""

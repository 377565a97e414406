"""The report: one HTML page, a Markdown summary, and the text that a run prints last."""

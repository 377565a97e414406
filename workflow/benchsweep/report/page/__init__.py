"""report.html: one file that holds its own styles, script, data and figures."""

"""Where records come from: launches, log files, or a DataFrame."""

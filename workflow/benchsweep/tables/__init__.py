"""From the entries of many logs to the samples and summary of a sweep."""

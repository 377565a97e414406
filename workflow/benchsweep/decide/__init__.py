"""Which candidate wins each problem, and how sure that is."""

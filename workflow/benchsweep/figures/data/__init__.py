"""From a sweep's tables to the rows that one figure shows."""

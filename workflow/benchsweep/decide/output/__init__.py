"""The tables that a selection writes."""

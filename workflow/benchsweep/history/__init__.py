"""Revisions of a git repository, their checkouts, and the steps in a series over them."""

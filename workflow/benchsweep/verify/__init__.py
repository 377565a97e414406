"""Checks each candidate's answer against the reference's, so that a wrong one never wins."""

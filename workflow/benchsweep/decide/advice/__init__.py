"""What weakens a verdict, and what to do about it."""

"""What comes before a point's launches: its checkout, set-up and build."""

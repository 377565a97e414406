"""Who competes where, and with which observations."""

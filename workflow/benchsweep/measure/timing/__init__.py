"""The timer of functions. It runs in the user's interpreter, and imports nothing of ours."""

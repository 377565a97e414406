"""Starting a process, bounding it, and telling how it ended."""

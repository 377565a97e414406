"""What make, ninja and cargo depend on without opening it."""

"""From a point's values to its recipe, whose digest is its identity."""

"""The kinds of figure, a file each. `figures.registry` lists them."""

"""What the kinds share: panels, colours, marks, and arrangements of cells, slots and dots."""

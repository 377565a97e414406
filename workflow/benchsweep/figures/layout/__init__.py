"""The page around the data: titles, legend, axes and panels, measured and placed once."""

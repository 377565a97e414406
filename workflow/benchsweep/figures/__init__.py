"""Figures: a table goes in, a picture fit for a paper comes out."""

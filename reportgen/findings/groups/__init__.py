"""Where a model is weak, and for whom: segments, their gaps, and the slices of a search."""

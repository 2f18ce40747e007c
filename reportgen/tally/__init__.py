"""The sums that every figure is made from, taken from rows or by an engine."""

"""What is measured: the metrics, their formulas, and goals on them. None of it needs NumPy."""

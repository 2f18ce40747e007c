"""The kinds of problem, each with its metrics and the making of its results."""

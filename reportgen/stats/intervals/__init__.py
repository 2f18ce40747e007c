"""Confidence intervals and tests. docs/methods.md says which figure takes which."""

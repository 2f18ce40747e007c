"""Cross-validation: how the folds spread, what that does to a comparison, and odd folds."""

"""Cross-validation: its folds, and the cases that it scores more than once."""

"""Where a model differs from its baseline: by segment and by class."""

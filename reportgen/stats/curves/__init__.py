"""The sorted scores, and all that is taken over thresholds."""

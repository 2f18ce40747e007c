"""What the columns mean: their roles, the classes, and the kind of score."""

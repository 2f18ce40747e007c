"""The same evaluation, on the tallies that an engine makes as they are needed."""

"""The sections of a report, the rows of their tables, and the data that each needs."""

"""Several labels a row: the truth, and each model's output, as rows by labels."""

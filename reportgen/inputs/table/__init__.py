"""From cells to typed columns, over the rows that count."""

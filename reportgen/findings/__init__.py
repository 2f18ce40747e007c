"""From a report's figures to its conclusions: the lead, the verdict, notices and the gate."""

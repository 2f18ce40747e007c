"""From a saved file of any released format to a report that can be trusted to hold together."""

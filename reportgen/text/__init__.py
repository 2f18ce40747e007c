"""Numbers and names as text, and users' text kept harmless."""

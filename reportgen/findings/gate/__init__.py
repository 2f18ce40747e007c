"""The release gate: its rules, their checks, and the verdicts as text."""

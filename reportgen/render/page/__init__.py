"""What makes a page move: its live numbers, its pictures, and the script with its data."""

"""Each option once, parsed once into a typed value."""

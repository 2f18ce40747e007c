"""A saved report at another threshold, from its stored counts alone."""

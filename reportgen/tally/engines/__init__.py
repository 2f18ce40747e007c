"""Spark, DuckDB and Polars' lazy frames: the engine counts, and hands back sums and a sample."""

"""Answering many rows: in order, in any output format, resumably, and over several processes."""

"""Corpora, the clause extractor, derived tuples and their alignment."""

"""Scores of tuples and answers."""

"""Turning the checked clauses into a score, a cause and a verdict."""

"""Checking how true each clause is of each candidate in a room."""

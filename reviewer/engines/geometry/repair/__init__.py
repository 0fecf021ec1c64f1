"""Proposing edits that make a description single out its target."""

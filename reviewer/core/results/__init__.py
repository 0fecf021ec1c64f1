"""Runs, and the verdicts and traces that they give."""

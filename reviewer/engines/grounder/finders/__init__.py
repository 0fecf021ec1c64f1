"""Finders turn a noun phrase into boxes. Each serves both engines."""

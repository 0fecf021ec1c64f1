"""Parsing a description into its target and its clauses."""

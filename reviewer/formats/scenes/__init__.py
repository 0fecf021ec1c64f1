"""Scans, object tables and photos, with one module for each source."""

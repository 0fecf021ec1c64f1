"""Frozen types and pure rules, shared by every other package."""

"""Importing descriptions and scenes, and checking what came in."""

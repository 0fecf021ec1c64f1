"""Refer-Judge: four jurors and a judge, played by the geometry engine or by a model."""

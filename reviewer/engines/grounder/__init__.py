"""LLM-Grounder: an agent that finds the object meant, played by the geometry engine or by a model."""

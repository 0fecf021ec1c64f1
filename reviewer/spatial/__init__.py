"""The geometry engine: parse a description, test its clauses on a room, and propose repairs."""

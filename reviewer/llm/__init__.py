"""The model runner that the jury and the grounder share. Only this package talks to an endpoint."""

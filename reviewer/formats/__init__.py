"""One module per file format. Nothing here knows of a project."""

"""The project file. All SQL and every migration is here."""

"""The project file's tables, with the SQL that reads and updates each."""

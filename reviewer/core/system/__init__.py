"""Safe writing, hashing of files, and work in parallel."""

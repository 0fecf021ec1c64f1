"""The project formats, and upgrading a file from one to the next."""

"""Writing the cleaned split, with its manifest and its patch."""

"""Samples, objects and repairs as the command line and the Python API give them."""

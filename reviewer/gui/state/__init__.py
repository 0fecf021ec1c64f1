"""The state and rules of the window's screens, with no Qt in them.

A model changes its state and then emits an event. Its widget listens, reads the state and draws it.
"""

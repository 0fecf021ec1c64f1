"""The state and rules of the window's screens, with no Qt in them.

A model changes its state and then emits an event. Its widget in `gui` listens, reads the state and draws it.
"""

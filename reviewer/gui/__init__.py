"""The window. It draws state and holds no rules; only this package imports Qt and VTK."""

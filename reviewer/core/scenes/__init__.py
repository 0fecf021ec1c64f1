"""Rooms: their objects, their up axis and unit, and the cameras that look at them."""

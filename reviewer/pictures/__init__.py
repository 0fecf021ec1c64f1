"""Pictures of a scene, made without OpenGL or a display."""

"""Image files as one lazy stack of frames."""

"""Facts that every layer shares. Nothing here imports another layer."""

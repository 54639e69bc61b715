"""`fuse`: tracing, the expression graph, and its two emitters."""

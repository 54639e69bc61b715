"""Live receivers: a link to each kind, one thread that drains it into a ring, and blocks from the ring."""

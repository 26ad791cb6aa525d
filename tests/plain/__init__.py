"""Slow, plain implementations, written from the specifications, that the core is held to."""

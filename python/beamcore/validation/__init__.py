"""Repeating a whole fit in each of several folds."""

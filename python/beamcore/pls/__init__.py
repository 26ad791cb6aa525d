"""Variable selection for PLS."""

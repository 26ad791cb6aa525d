"""Feature selectors under n4m's names."""

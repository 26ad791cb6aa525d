"""Many narrow searches, summed into one table of points."""

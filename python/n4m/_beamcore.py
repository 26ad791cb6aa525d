"""Marks this n4m as beamcore's. An editable install has two copies of it on the path."""

"""Tables joined to their labels, targets and groups."""

"""What both searches share."""

"""What serves every space on which a kernel has one eigenvalue for each degree."""

"""Read tables and graphs as people save them."""

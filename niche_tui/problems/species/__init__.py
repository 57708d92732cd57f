"""Fixed species that compete for resources."""

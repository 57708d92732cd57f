"""Cells, colours and charts: drawing that knows nothing about evolution."""

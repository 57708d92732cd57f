"""Comparisons as they are saved and shown: many runs of one problem, in groups."""

"""Classifier rules."""

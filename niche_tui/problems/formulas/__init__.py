"""Formulas that predict a number in a table: symbolic regression, on the tree engine of `programs`."""

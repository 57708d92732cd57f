"""Landscapes: a formula of one or two variables, whose peaks are the niches."""

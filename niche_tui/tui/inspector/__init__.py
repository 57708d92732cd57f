"""The inspector: the niches and cases of one generation."""

"""Evidence from many runs: comparisons, the papers' results, and exports."""

"""From a population's results to what is said of it: niches, the equilibrium, the outcome."""

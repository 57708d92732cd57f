"""What theory says of a population: its equilibrium, and Horn and Goldberg's two-niche model."""

"""The experiments of McKay (2000), and of Horn and Goldberg (1996)."""

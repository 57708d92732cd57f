"""`run`, `compare` and `load`, which users' Python and the commands both call."""

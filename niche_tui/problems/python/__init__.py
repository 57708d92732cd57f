"""Problems that users write in Python, DEAP scripts included."""

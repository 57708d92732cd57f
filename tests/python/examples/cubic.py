"""The coefficients of a cubic, from ten of its points. It draws from `numpy.random`."""

import numpy as np

X = np.linspace(-1, 1, 10)
cases = [f"x = {x:.2f}" for x in X]


def create(rng):
    return np.random.uniform(-3, 3, 4)


def mutate(coefficients, rng):
    coefficients += np.random.normal(0, 0.1, 4)
    return coefficients


def errors(coefficients):
    return abs(np.polyval(coefficients, X) - (X**3 - 2 * X + 1))

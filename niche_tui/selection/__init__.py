"""Treatments: how a hits matrix becomes a choice of parents.

Each name here is a module of this package, with one of two functions:

    score(hits, settings, generation) -> (individuals,) fitness, which the `selection` setting then draws from
    choose(hits, rng, parents)        -> None, having filled `parents` with individuals' numbers

The modules load on first use, so that the names can be listed without loading the compiler.
"""

TREATMENTS = {
    "raw": "Fitness is the weight of the cases that an individual gets right.",
    "shared": "Each case's weight is split among all who get it right.",
    "ramped": "Shared for a quarter of the run, raw for the last quarter, a blend between.",
    "lexicase": "Each parent is whoever lasts longest through the cases, in random order.",
    "explicit": "Raw fitness, divided among neighbours that get nearly the same cases right.",
}

"""Horn and Goldberg's classifier system on the multiplexers."""

from collections import Counter

import pytest

from niche_tui.engine.evolution import Evolution
from niche_tui.engine.run import Run
from niche_tui.problems.files import load_problem
from niche_tui.problems.settings import header_for, settle
from niche_tui.sessions.journal import Journal

BITS = {"mux6-rules": 2, "mux11-rules": 3}


def address_rules(name):
    count = 2 ** BITS[name]
    return [f"{address:0{BITS[name]}b}" + ("#" * address + "1").ljust(count, "#") for address in range(count)]


def final_shares(name, seed, treatment):
    settings = {"seed": seed, "treatment": treatment, "population": 500}
    evolution = Evolution(problem := load_problem(name), settle(problem, settings))
    for _ in range(evolution.settings.generations):
        evolution.step()
    population = evolution.population
    counts = Counter(map(population.label, population.rules))
    return [counts[rule] / counts.total() for rule in address_rules(name)]


@pytest.mark.parametrize("name", BITS)
def test_sharing_holds_the_address_rules_and_raw_fitness_loses_them(name):
    equal = 1 / len(address_rules(name))
    for seed in range(3):
        assert final_shares(name, seed, "shared") == pytest.approx([equal] * round(1 / equal), rel=0.5)
        assert min(final_shares(name, seed, "raw")) == 0


def test_the_overlay_gives_equal_shares_to_niches_labelled_with_the_address_rules(tmp_path):
    settings = settle(problem := load_problem("mux6-rules"), {"seed": 1, "generations": 150})
    run = Run(Evolution(problem, settings), Journal(tmp_path / "s.json", header_for(problem, settings)))
    while not run.done:
        frame = run.advance()
    favoured = {niche.label: niche.equilibrium for niche in frame.niches if niche.equilibrium > 1e-6}
    assert favoured == pytest.approx(dict.fromkeys(address_rules("mux6-rules"), 0.25), abs=1e-6)
    summary = run.finish()
    assert (summary.best_error, len(summary.rules)) == (0, 5)
    assert "IF a1 = 1 AND a0 = 0 AND d2 = 1 THEN output = 1  (covers 8 rows, precision 100%)" in summary.rules

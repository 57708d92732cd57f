"""Settings: their order of precedence, the ways to type them, and their limits."""

import pytest

from niche_tui.common.errors import InputError
from niche_tui.problems.files import load_problem
from niche_tui.problems.settings import settle


def test_the_user_overrides_the_file_which_overrides_the_kind():
    settings = settle(load_problem("mux11"), {"population": "20"})
    assert (settings.population, settings.generations, settings.selection) == (20, 400, "tournament")


@pytest.mark.parametrize(
    ("key", "typed", "value"),
    [
        ("overlap", "1/4", 0.25),
        ("overlap", ".5", 0.5),
        ("overlap", "1e-1", 0.1),
        ("population", "10_000", 10_000),
        ("selection", " Tournament", "tournament"),
        ("seed", "0", 0),
    ],
)
def test_values_are_read_as_people_type_them(key, typed, value):
    assert getattr(settle(load_problem("two-niche"), {key: typed}), key) == value


def test_a_seed_is_drawn_when_none_is_given():
    assert len({settle(load_problem("two-niche")).seed for _ in range(5)}) > 1


@pytest.mark.parametrize(
    ("problem", "chosen", "message"),
    [
        ("mux6", {"crosover": 1}, "Did you mean 'crossover'"),
        ("mux6", {"treatment": "sharde"}, "Did you mean 'shared'"),
        ("mux6", {"population": "1"}, "from 2 to 1,000,000, not '1'"),
        ("mux6", {"population": "1e999999999"}, "from 2 to 1,000,000"),
        ("mux6", {"crossover": "nan"}, "a number from 0 to 1"),
        ("mux6", {"selection": "best"}, "one of continuous, proportionate, tournament, universal"),
        ("mux6", {"ramp_start": 5}, "both ramp_start and ramp_end"),
        ("mux6", {"initial_depth": 11}, r"max_depth \(10\)"),
        ("mux11", {"population": 1_000_000}, "GB on this problem"),
        ("two-niche", {"overlap": 0.6}, "from 0 to 0.5"),
        ("five-niche", {"overlap": 0.1}, "only to two-niche"),
        ("seedlings", {"precision": 0}, "above 0 and at most 1"),
        ("seedlings", {"held_out": 1}, "from 0 to 0.9"),
    ],
)
def test_a_wrong_setting_is_refused_with_the_way_out(problem, chosen, message):
    with pytest.raises(InputError, match=message):
        settle(load_problem(problem), chosen)

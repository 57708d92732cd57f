"""Keys that move a setting to the next of a few round values."""

from collections.abc import Sequence

from textual.binding import Binding

STEPS = {
    "fitness_ratio": (0.1, 0.2, 1 / 3, 0.5, 2 / 3, 0.8, 1, 1.25, 1.5, 2, 2.5, 3, 4, 5, 10),
    "overlap": (0, 0.1, 0.2, 0.25, 1 / 3, 0.4, 0.45, 0.5, 0.6, 0.7, 0.8, 0.9, 1),
    "radius": (0.001, 0.002, 0.005, 0.01, 0.02, 0.03, 0.05, 0.07, 0.1, 0.15, 0.2, 0.25, 0.3, 0.4, 0.5, 0.7, 1),
    "population": (4, 6, 10, 20, 30, 50, 75, 100, 150, 200, 300, 500, 1000),
}
TWO_NICHE_KEYS = [
    Binding("right_square_bracket", "nudge('fitness_ratio', 1)", "Raise the fitness ratio", key_display="]"),
    Binding("left_square_bracket", "nudge('fitness_ratio', -1)", "Lower the fitness ratio", key_display="["),
    Binding("full_stop", "nudge('overlap', 1)", "Raise the overlap", key_display="."),
    Binding("comma", "nudge('overlap', -1)", "Lower the overlap", key_display=","),
]


def next_step(steps: Sequence[float], value: float, direction: int) -> float:
    """The nearest that is over 2% above the value, or for a direction of -1 below it. With none, the value itself."""
    return next((step for step in steps[::direction] if (step - value) * direction > 0.02 * value), value)

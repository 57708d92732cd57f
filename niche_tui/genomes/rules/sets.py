"""The answer that a population of rules gives: a short list, in which the first rule that matches decides."""

from typing import NamedTuple

import numpy as np

from niche_tui.arrays import Floats, Ints, Words
from niche_tui.compiled import count_bits, kernel

MOST_RULES = 100
CONDITION_WEIGHT = 0.75  # below 1, because many different conditions would serve as well as the one chosen


class Prices(NamedTuple):
    """What a rule set costs: `errors[number of training errors] + condition * number of conditions`."""

    errors: Floats
    condition: float

    @classmethod
    def in_bits(cls, rows: int, classes: int, conditions: int) -> "Prices":
        """The length of a message that names the conditions, and then the exceptions and their classes. An error is
        cheap where there are many, so that noise is not worth a rule."""
        errors = np.arange(1, rows + 1)
        each = np.maximum(np.log2((rows - errors + 1) / errors * max(classes - 1, 1)), 0.01)
        return cls(np.append(0, each.cumsum()), CONDITION_WEIGHT * float(np.log2(max(conditions, 2))))

    def of(self, errors: int, size: int) -> float:
        return float(self.errors[errors]) + self.condition * size


class RuleSet(NamedTuple):
    members: Ints  # places in the list of candidates
    default: int
    errors: int
    size: int


def greedy_cover(
    matches: Words, classes: Ints, sizes: Ints, of_class: Words, everyone: Words, default: int, prices: Prices
) -> RuleSet:
    """Among equally good candidates, the earlier wins."""
    members, left = np.empty(MOST_RULES, np.int64), np.empty_like(everyone)
    count, errors = _cover(matches, classes, sizes, of_class, everyone, default, *prices, members, left)
    return RuleSet(members[:count], default, errors, int(sizes[members[:count]].sum()))


@kernel
def _cover(
    matches: Words,
    classes: Ints,
    sizes: Ints,
    of_class: Words,
    everyone: Words,
    default: int,
    error_prices: Floats,
    price: float,
    members: Ints,
    left: Words,
) -> tuple[int, int]:
    """Append the rule that corrects the most for as long as any does; keep the cheapest beginning of that list; and
    drop the rules in it that later ones have made not worth their conditions."""
    errors = kept_errors = _errors(matches, classes, of_class, everyone, default, members[:0], -1, left)
    size = kept = 0
    least = error_prices[errors]
    for count in range(len(members)):
        best, most, best_gain = -1, -np.inf, 0
        for rule in range(len(matches)):
            if classes[rule] == default:
                continue
            own, usual = of_class[classes[rule]], of_class[default]
            taken = right = spoilt = 0
            for word in range(len(left)):
                rows = matches[rule, word] & left[word]
                taken += count_bits(rows)
                right += count_bits(rows & own[word])
                spoilt += count_bits(rows & usual[word])
            # A row that a rule gets wrong is beyond the help of later ones, so it counts double.
            merit = right - 2.0 * (taken - right)
            if right > spoilt and merit > most:
                best, most, best_gain = rule, merit, right - spoilt
        if best < 0:
            break
        for word in range(len(left)):
            left[word] &= ~matches[best, word]
        members[count] = best
        errors, size = errors - best_gain, size + sizes[best]
        if error_prices[errors] + price * size < least:
            least, kept, kept_errors = error_prices[errors] + price * size, count + 1, errors
    for place in range(kept - 1, -1, -1):
        errors = _errors(matches, classes, of_class, everyone, default, members[:kept], place, left)
        if error_prices[errors] - error_prices[kept_errors] <= price * sizes[members[place]]:
            kept, kept_errors = kept - 1, errors
            for later in range(place, kept):
                members[later] = members[later + 1]
    return kept, kept_errors


@kernel
def _errors(
    matches: Words,
    classes: Ints,
    of_class: Words,
    everyone: Words,
    default: int,
    members: Ints,
    skipped: int,
    left: Words,
) -> int:
    """The errors of the list without its rule in place `skipped`. Leaves in `left` the rows that no rule takes."""
    errors = 0
    for word in range(len(left)):
        left[word] = everyone[word]
    for place in range(len(members)):
        if place != skipped:
            rule = members[place]
            for word in range(len(left)):
                errors += count_bits(left[word] & matches[rule, word] & ~of_class[classes[rule], word])
                left[word] &= ~matches[rule, word]
    for word in range(len(left)):
        errors += count_bits(left[word] & ~of_class[default, word])
    return errors

"""The answer that a population of rules gives: a short list, in which the first rule that matches decides."""

import math
from typing import NamedTuple

import numpy as np

from niche_tui.common.arrays import Floats, Ints, Words
from niche_tui.common.compiled import count_bits, kernel, signed

CONDITION_WEIGHT = 0.75  # below 1, because many different conditions would serve as well as the one chosen


class Prices(NamedTuple):
    """What a rule set costs: `errors[number of training errors] + condition * number of conditions`."""

    errors: Floats
    condition: float
    unit: float = 1.0  # the weight of rows that counts as one error

    @classmethod
    def in_bits(cls, rows: float, classes: int, conditions: int, unit: float = 1.0) -> "Prices":
        """The length of a message that names the conditions, and then the exceptions and their classes. An error is
        cheap where there are many, so that noise is not worth a rule."""
        errors = np.arange(1, math.ceil(rows) + 1)
        each = np.maximum(np.log2((rows - errors + 1) / errors * max(classes - 1, 1)), 0.01)
        return cls(np.append(0, each.cumsum()), CONDITION_WEIGHT * math.log2(max(conditions, 2)), unit)

    def of(self, errors: int, size: int) -> float:
        """`errors` is a weight of rows."""
        return _price(errors, size, self)


class RuleSet(NamedTuple):
    members: Ints  # places in the list of candidates
    default: int
    errors: int  # the weight of the rows that it gets wrong
    size: int


class Candidates(NamedTuple):
    matches: Words  # (rules, words)
    classes: Ints  # (rules,)
    sizes: Ints  # (rules,)
    of_class: Words  # (classes, words)
    everyone: Words  # (words,)
    weights: Ints  # (words,) of one row in each


def greedy_cover(candidates: Candidates, default: int, prices: Prices) -> RuleSet:
    """Among equally good candidates, the earlier wins."""
    members, left = np.empty(len(candidates.sizes), np.int64), np.empty_like(candidates.everyone)
    count, errors = _cover(candidates, default, prices, members, left)
    return RuleSet(members[:count], default, errors, int(candidates.sizes[members[:count]].sum()))


@kernel
def _price(errors: int, size: int, prices: Prices) -> float:
    """A weighted number of errors need not be whole, so it is priced between its neighbours."""
    count = errors / prices.unit
    whole = min(int(count), len(prices.errors) - 2)
    between = (count - whole) * (prices.errors[whole + 1] - prices.errors[whole])
    return float(prices.errors[whole] + between + prices.condition * size)


@kernel
def _cover(candidates: Candidates, default: int, prices: Prices, members: Ints, left: Words) -> tuple[int, int]:
    """Append the rule that corrects the most for as long as any does; keep the cheapest beginning of that list; and
    drop the rules in it that later ones have made not worth their conditions."""
    matches, classes, sizes, of_class, _, weights = candidates
    errors = kept_errors = _errors(candidates, default, members[:0], signed(-1), left)
    size = kept = signed(0)
    least = _price(errors, size, prices)
    for count in range(len(members)):
        best, most, best_gain = -1, -np.inf, 0
        for rule in range(len(matches)):
            if classes[rule] == default:
                continue
            own, usual = of_class[classes[rule]], of_class[default]
            taken = right = spoilt = 0
            for word in range(len(left)):
                rows = matches[rule, word] & left[word]
                taken += count_bits(rows) * weights[word]
                right += count_bits(rows & own[word]) * weights[word]
                spoilt += count_bits(rows & usual[word]) * weights[word]
            # A row that a rule gets wrong is beyond the help of later ones, so it counts double.
            merit = right - 2.0 * (taken - right)
            if right > spoilt and merit > most:
                best, most, best_gain = rule, merit, right - spoilt
        if best < 0 or prices.condition * (size + sizes[best]) >= least:
            break
        for word in range(len(left)):
            left[word] &= ~matches[best, word]
        members[count] = best
        errors, size = errors - best_gain, size + sizes[best]
        if _price(errors, size, prices) < least:
            least, kept, kept_errors = _price(errors, size, prices), count + 1, errors
    for place in range(kept - 1, -1, -1):
        errors = _errors(candidates, default, members[:kept], place, left)
        if _price(errors, signed(0), prices) <= _price(kept_errors, sizes[members[place]], prices):
            kept, kept_errors = kept - 1, errors
            for later in range(place, kept):
                members[later] = members[later + 1]
    return kept, kept_errors


@kernel
def _errors(candidates: Candidates, default: int, members: Ints, skipped: int, left: Words) -> int:
    """The errors of the list without its rule in place `skipped`. Leaves in `left` the rows that no rule takes."""
    matches, classes, _, of_class, everyone, weights = candidates
    errors = 0
    for word in range(len(left)):
        left[word] = everyone[word]
    for place in range(len(members)):
        if place != skipped:
            rule = members[place]
            for word in range(len(left)):
                wrong = left[word] & matches[rule, word] & ~of_class[classes[rule], word]
                errors += count_bits(wrong) * weights[word]
                left[word] &= ~matches[rule, word]
    for word in range(len(left)):
        errors += count_bits(left[word] & ~of_class[default, word]) * weights[word]
    return errors

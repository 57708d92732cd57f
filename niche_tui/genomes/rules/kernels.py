"""Making and matching rules.

A rule is a row of numbers: its class, how many conditions it has, and their numbers. `truth[condition]` and
`of_class[class]` are packed sets of training rows, and `starts` says where each column's conditions begin.
"""

import numpy as np

from niche_tui.arrays import Bools, Ints, Words
from niche_tui.compiled import Rng, below, count_bits, kernel, uniform

CLASS, SIZE, FIRST = 0, 1, 2
MOST_CONDITIONS = 32


@kernel
def match(rule: Ints, truth: Words, everyone: Words, skipped: int, matched: Words) -> None:
    """The rows on which all of the rule's conditions hold, but for the one in place `skipped`."""
    for word in range(len(matched)):
        matched[word] = everyone[word]
    for place in range(rule[SIZE]):
        if place != skipped:
            rows = truth[rule[FIRST + place]]
            for word in range(len(matched)):
                matched[word] &= rows[word]


@kernel
def tally(some: Words, others: Words, own: Words) -> tuple[int, int]:
    """Of the rows in both of the first two sets, how many are in `own` and how many are not."""
    right = both = 0
    for word in range(len(some)):
        rows = some[word] & others[word]
        both += count_bits(rows)
        right += count_bits(rows & own[word])
    return right, both - right


@kernel
def match_all(rules: Ints, truth: Words, of_class: Words, everyone: Words, matches: Words, counts: Ints) -> None:
    for i in range(len(rules)):
        match(rules[i], truth, everyone, -1, matches[i])
        counts[i, 0], counts[i, 1] = tally(matches[i], everyone, of_class[rules[i, CLASS]])


@kernel
def _add(rule: Ints, condition: int) -> None:
    if rule[SIZE] < MOST_CONDITIONS:
        rule[FIRST + rule[SIZE]] = condition
        rule[SIZE] += 1


@kernel
def _drop(rule: Ints, place: int) -> None:
    rule[SIZE] -= 1
    rule[FIRST + place] = rule[FIRST + rule[SIZE]]


@kernel
def _mentions(rule: Ints, condition: int, shift: int) -> bool:
    """With a `shift` of 1, conditions count as the same if their numbers differ in the last bit only."""
    found = False
    for place in range(rule[SIZE]):
        found |= rule[FIRST + place] >> shift == condition >> shift
    return found


@kernel
def _cross(child: Ints, mate: Ints, shift: int, rng: Rng) -> None:
    """Uniform crossover: what the parents agree on stays, and each other condition has an even chance."""
    size = child[SIZE]
    for place in range(mate[SIZE]):
        if not _mentions(child, mate[FIRST + place], shift) and uniform(rng) < 0.5:
            _add(child, mate[FIRST + place])
    for place in range(size - 1, -1, -1):
        if not _mentions(mate, child[FIRST + place], shift) and uniform(rng) < 0.5:
            _drop(child, place)
    for place in range(mate[SIZE] * shift):  # where ternary parents ask for opposite bits
        for own in range(child[SIZE]):
            if child[FIRST + own] ^ mate[FIRST + place] == 1 and uniform(rng) < 0.5:
                child[FIRST + own] ^= 1


@kernel
def vary_ternary(
    parents: Ints, children: Ints, inputs: int, specified: int, crossover: float, mutation: float, rng: Rng
) -> None:
    """`children` start as copies, and end with exactly `specified` conditions. Condition `2i + b` is input i = b."""
    for i in range(len(children)):
        child = children[i]
        if uniform(rng) < crossover:
            _cross(child, parents[below(rng, len(parents))], 1, rng)
        keep = specified - (uniform(rng) < mutation)
        while child[SIZE] > keep:
            _drop(child, below(rng, child[SIZE]))
        while child[SIZE] < specified:
            condition = below(rng, 2 * inputs)
            if not _mentions(child, condition, 1):
                _add(child, condition)


@kernel
def vary(parents: Ints, children: Ints, starts: Ints, crossover: float, mutation: float, rng: Rng) -> None:
    """`children` start as copies. A mutation drops a condition, adds one, or changes one within its column."""
    for i in range(len(children)):
        child, mate = children[i], parents[below(rng, len(parents))]
        if uniform(rng) < crossover and mate[CLASS] == child[CLASS]:
            _cross(child, mate, 0, rng)
        if uniform(rng) >= mutation or len(starts) < 2:
            continue
        kind, column = below(rng, 4) if child[SIZE] else 0, below(rng, len(starts) - 1)
        if kind:
            place = below(rng, child[SIZE])
            old = child[FIRST + place]
            _drop(child, place)
            if kind == 1:
                continue
            if kind == 2:  # the neighbours of a threshold are the next thresholds
                column = 0
                while starts[column + 1] <= old:
                    column += 1
                span = starts[column + 1] - starts[column]
                step = (1 + int(uniform(rng) ** 3 * span)) * (2 * below(rng, 2) - 1)
                _add(child, starts[column] + (old - starts[column] + step) % span)
                continue
        _add(child, starts[column] + below(rng, starts[column + 1] - starts[column]))


@kernel
def _true_of(row: int, truth: Words, starts: Ints, rng: Rng) -> int:
    """A condition on a random column that holds for the row, or -1 if its value there is missing."""
    column = below(rng, len(starts) - 1)
    span = starts[column + 1] - starts[column]
    offset = below(rng, span)
    for step in range(span):
        condition = starts[column] + (offset + step) % span
        if truth[condition, row >> 6] >> np.uint64(row & 63) & np.uint64(1):
            return int(condition)
    return -1


@kernel
def _grow(
    rule: Ints,
    row: int,
    precision: float,
    looks: int,
    truth: Words,
    own: Words,
    everyone: Words,
    starts: Ints,
    rng: Rng,
    matched: Words,
) -> None:
    """Add conditions that hold for the row, each the best of `looks` random ones, until the rule is precise enough."""
    while rule[SIZE] < MOST_CONDITIONS and len(starts) > 1:
        match(rule, truth, everyone, -1, matched)
        right, wrong = tally(matched, everyone, own)
        if right >= precision * (right + wrong):
            return
        best, most = -1, -1e-9  # a step that gains nothing may open the way for the next, as in xor
        for _ in range(looks):
            condition = _true_of(row, truth, starts, rng)
            if condition >= 0:
                kept, strays = tally(matched, truth[condition], own)
                gain = kept * (np.sqrt(kept / (kept + strays)) / np.sqrt(right / (right + wrong)) - 1)
                if gain > most and strays < wrong:
                    best, most = condition, gain
        if best < 0:
            return
        _add(rule, best)


@kernel
def trim(rules: Ints, chosen: Ints, truth: Words, of_class: Words, everyone: Words, matched: Words) -> None:
    """Drop each condition that keeps out no row of another class."""
    for i in chosen:
        rule, own = rules[i], of_class[rules[i, CLASS]]
        match(rule, truth, everyone, -1, matched)
        wrong = tally(matched, everyone, own)[1]
        for place in range(rule[SIZE] - 1, -1, -1):
            match(rule, truth, everyone, place, matched)
            if tally(matched, everyone, own)[1] == wrong:
                _drop(rule, place)


@kernel
def seed(
    rules: Ints,
    chosen: Ints,
    rows: Ints,
    classes: Ints,
    precision: float,
    looks: int,
    truth: Words,
    of_class: Words,
    everyone: Words,
    starts: Ints,
    rng: Rng,
    matched: Words,
) -> None:
    """Replace each chosen rule by one grown from one of the rows."""
    for i in chosen:
        row = rows[below(rng, len(rows))]
        rules[i, CLASS], rules[i, SIZE] = classes[row], 0
        _grow(rules[i], row, precision, looks, truth, of_class[classes[row]], everyone, starts, rng, matched)


@kernel
def draw(rng: Rng, chance: float, drawn: Bools) -> None:
    for i in range(len(drawn)):
        drawn[i] = uniform(rng) < chance

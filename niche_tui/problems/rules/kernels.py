"""Making and matching rules.

A rule is a row of numbers: its class, how many conditions it has, and their numbers.
"""

from typing import NamedTuple

import numpy as np

from niche_tui.common.arrays import Bools, Ints, Words
from niche_tui.common.compiled import Rng, at, below, count_bits, kernel, signed, uniform

CLASS, SIZE, FIRST = 0, 1, 2
MOST_CONDITIONS = 32
FAMILY, SOURCE, START, STOP = range(4)


class Index(NamedTuple):
    """The training rows as packed sets, and how to find those of any condition in the time that one set takes.

    A column may have as many conditions as rows, so only some have their sets stored. A pair of conditions is true of
    `truth[SOURCE]` and `truth[SOURCE + 1]`, once the rows `order[FAMILY, START:STOP]` have changed sides.
    """

    truth: Words  # (sets, words); the last is scratch space
    of_class: Words  # (classes, words)
    everyone: Words  # (words,)
    weights: Ints  # (words,) of one row in each
    pairs: Ints  # (pairs, 4)
    order: Ints  # (families, rows) slots, by home. The rows whose home is a pair end at its STOP
    homes: Ints  # (families, slots) the pair with the row's value, or the first threshold above it; -1 if missing
    starts: Ints  # (families + 1,) each one's first pair
    ordered: Bools  # (families,) whether its pairs are thresholds


@kernel
def _place_of(condition: int, index: Index) -> int:
    """Where in `index.truth` the condition's rows are, until the next call."""
    pair = index.pairs[at(condition >> 1)]
    source, scratch = signed(pair[SOURCE] + (condition & 1)), len(index.truth) - 1
    if pair[START] == pair[STOP]:
        return source
    rows = index.truth[scratch]
    for word in range(len(rows)):
        rows[word] = index.truth[at(source), word]
    for slot in index.order[pair[FAMILY], pair[START] : pair[STOP]]:
        rows[at(slot >> 6)] ^= np.uint64(1) << np.uint64(slot & 63)
    return scratch


@kernel
def _has(rows: Words, slot: int) -> bool:
    return bool(rows[at(slot >> 6)] >> np.uint64(slot & 63) & np.uint64(1))


@kernel
def _match(rule: Ints, index: Index, skipped: int, matched: Words) -> None:
    """The rows on which all of the rule's conditions hold, but for the one in place `skipped`."""
    for word in range(len(matched)):
        matched[word] = index.everyone[word]
    for place in range(rule[SIZE]):
        if place != skipped:
            rows = index.truth[_place_of(rule[FIRST + place], index)]
            for word in range(len(matched)):
                matched[word] &= rows[word]


@kernel
def _weigh(some: Words, others: Words, own: Words, weights: Ints) -> tuple[int, int]:
    """Of the rows in both of the first two sets, the weight of those in `own` and of the rest."""
    right = both = 0
    for word in range(len(some)):
        rows = some[word] & others[word]
        both += count_bits(rows) * weights[word]
        right += count_bits(rows & own[word]) * weights[word]
    return right, both - right


@kernel
def match_all(rules: Ints, index: Index, matches: Words, weighed: Ints) -> None:
    """`weighed[rule]` is the weight of the rows that it gets right, and of those that it gets wrong."""
    for i in range(len(rules)):
        _match(rules[i], index, signed(-1), matches[i])
        own = index.of_class[rules[i, CLASS]]
        weighed[i, 0], weighed[i, 1] = _weigh(matches[i], index.everyone, own, index.weights)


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
def _mate(i: int, parents: Ints, mates: Ints, rng: Rng) -> int:
    """The one that the treatment chose or, if it chose none, any of the parents."""
    return signed(mates[i] if mates[i] >= 0 else parents[below(rng, len(parents))])


@kernel
def vary_ternary(
    stock: Ints,
    parents: Ints,
    mates: Ints,
    children: Ints,
    inputs: int,
    specified: int,
    crossover: float,
    mutation: float,
    rng: Rng,
) -> None:
    """As `vary`, but children end with exactly `specified` conditions. Condition `2i + b` is input i = b."""
    for i in range(len(children)):
        child = children[i]
        mates[i] = _mate(i, parents, mates, rng) if uniform(rng) < crossover else -1
        if mates[i] >= 0:
            _cross(child, stock[mates[i]], 1, rng)
        keep = specified - (uniform(rng) < mutation)
        while child[SIZE] > keep:
            _drop(child, below(rng, child[SIZE]))
        while child[SIZE] < specified:
            condition = below(rng, 2 * inputs)
            if not _mentions(child, condition, 1):
                _add(child, condition)


@kernel
def vary(
    stock: Ints, parents: Ints, mates: Ints, children: Ints, index: Index, crossover: float, mutation: float, rng: Rng
) -> None:
    """`parents` and `mates` are places in `stock`. `children` start as copies of the parents, and `mates` end as those
    that they were really crossed with, or -1. A mutation drops, adds or replaces a condition, or moves one."""
    starts = index.starts
    for i in range(len(children)):
        child, mate = children[i], _mate(i, parents, mates, rng)
        mates[i] = mate if uniform(rng) < crossover and stock[mate, CLASS] == child[CLASS] else -1
        if mates[i] >= 0:
            _cross(child, stock[mate], 0, rng)
        if uniform(rng) >= mutation or len(starts) < 2:
            continue
        kind, family = below(rng, 4) if child[SIZE] else 0, below(rng, len(starts) - 1)
        if kind:
            place = below(rng, child[SIZE])
            old = child[FIRST + place]
            _drop(child, place)
            if kind == 1:
                continue
            if kind == 2:
                _add(child, _neighbour(old, index, rng))
                continue
        _add(child, 2 * starts[family] + below(rng, 2 * (starts[family + 1] - starts[family])))


@kernel
def _neighbour(condition: int, index: Index, rng: Rng) -> int:
    """The same relation at another threshold or value. A step of about 1 is as likely as one of about 10 or 100."""
    family = index.pairs[condition >> 1, FAMILY]
    first, count = index.starts[family], index.starts[family + 1] - index.starts[family]
    if count == 1:
        return condition ^ 1
    step = int(count ** uniform(rng)) * (2 * below(rng, 2) - 1)
    return int(2 * (first + ((condition >> 1) - first + step) % count) + (condition & 1))


@kernel
def _true_of(slot: int, index: Index, rng: Rng) -> int:
    """A condition of a random family that holds for the row, or -1 if its value there is missing."""
    family = below(rng, len(index.starts) - 1)
    first, count = index.starts[family], index.starts[family + 1] - index.starts[family]
    home, pair = signed(index.homes[family, slot]), below(rng, count)
    if home < 0:
        return -1
    if index.ordered[family]:
        return int(2 * (first + pair) + (home > pair))
    if home < count and uniform(rng) < 0.5:  # or a rare value would hardly ever be named
        pair = home
    return int(2 * (first + pair) + (home != pair))


@kernel
def _grow(rule: Ints, slot: int, precision: float, looks: int, index: Index, rng: Rng, matched: Words) -> None:
    """Add conditions that hold for the row, each the best of `looks` random ones, until the rule is precise enough."""
    own = index.of_class[rule[CLASS]]
    while rule[SIZE] < MOST_CONDITIONS and len(index.starts) > 1:
        _match(rule, index, signed(-1), matched)
        right, wrong = _weigh(matched, index.everyone, own, index.weights)
        if right >= precision * (right + wrong):
            return
        best, most = -1, -1e-9  # a step that gains nothing may open the way for the next, as in xor
        for _ in range(looks):
            condition = _true_of(slot, index, rng)
            if condition >= 0:
                kept, strays = _weigh(matched, index.truth[_place_of(condition, index)], own, index.weights)
                gain = kept * (np.sqrt(kept / (kept + strays)) / np.sqrt(right / (right + wrong)) - 1)
                if gain > most and strays < wrong:
                    best, most = condition, gain
        if best < 0:
            return
        _add(rule, best)


@kernel
def _loosened(condition: int, others: Words, own: Words, index: Index) -> int:
    """A threshold moved outwards, to the last row of its own class before one of another would come in.

    `others` are the rows that the rule's other conditions let through.
    """
    pair, above = condition >> 1, condition & 1
    family = index.pairs[pair, FAMILY]
    end = index.starts[family] if above else index.starts[family + 1] - 1
    while index.ordered[family] and pair != end:
        upper = pair + 1 - above
        pair += 1 - 2 * above
        gained = False
        for slot in index.order[family, index.pairs[upper - 1, STOP] : index.pairs[upper, STOP]]:
            if _has(others, signed(slot)):
                if not _has(own, signed(slot)):
                    return condition
                gained = True
        if gained:
            condition = 2 * pair + above
    return condition


@kernel
def generalise(rules: Ints, chosen: Ints, index: Index, matched: Words) -> None:
    """Drop each condition that keeps out no row of another class, and loosen the thresholds that stay."""
    for i in chosen:
        rule, own = rules[i], index.of_class[rules[i, CLASS]]
        _match(rule, index, signed(-1), matched)
        wrong = _weigh(matched, index.everyone, own, index.weights)[1]
        for place in range(rule[SIZE] - 1, -1, -1):
            _match(rule, index, place, matched)
            if _weigh(matched, index.everyone, own, index.weights)[1] == wrong:
                _drop(rule, place)
            else:
                rule[FIRST + place] = _loosened(rule[FIRST + place], matched, own, index)


@kernel
def seed(
    rules: Ints,
    chosen: Ints,
    slots: Ints,
    classes: Ints,
    precision: float,
    looks: int,
    index: Index,
    rng: Rng,
    matched: Words,
) -> None:
    """Replace each chosen rule by one grown from one of the rows, which have these `slots` and `classes`."""
    for i in chosen:
        row = below(rng, len(slots))
        rules[i, CLASS], rules[i, SIZE] = classes[row], 0
        _grow(rules[i], slots[row], precision, looks, index, rng, matched)


@kernel
def draw(rng: Rng, chance: float, drawn: Bools) -> None:
    for i in range(len(drawn)):
        drawn[i] = uniform(rng) < chance

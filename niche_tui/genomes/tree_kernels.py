"""Derivation trees in one flat pool: growing, crossover, mutation and clearing out.

A node is a row of `nodes` and never changes, so trees share their parts and a child costs only the path from its
root to the graft. Children always stand before their parents. Row 0 is "no child" and the terminals follow it;
those rows have size 0, for only nonterminals count as nodes.
"""

import numpy as np

from niche_tui.arrays import Ints, Words
from niche_tui.compiled import Rng, below, kernel, uniform

# The columns of `nodes`. SOURCE is the node that holds this one's output: itself, unless it only passes one on.
# From COUNT on, each column counts the subtree's nodes of one nonterminal.
RULE, SOURCE, HEIGHT, SIZE, CHILD, COUNT = 0, 1, 2, 3, 4, 7
# The columns of `rules`, a row a production. `options[full, depth, symbol]` is a count, then that many productions.
SYMBOL, OPERATOR, ARGUMENT = 0, 1, 2
CROSSOVER_TRIES = 3


@kernel
def _make(nodes: Ints, rules: Ints, new: int, rule: int, a: int, b: int, c: int) -> None:
    row, first, second, third = nodes[np.uint64(new)], nodes[np.uint64(a)], nodes[np.uint64(b)], nodes[np.uint64(c)]
    row[RULE], row[CHILD], row[CHILD + 1], row[CHILD + 2] = rule, a, b, c
    row[SOURCE] = first[SOURCE] if rules[rule, OPERATOR] < 0 else new
    row[HEIGHT] = 1 + max(first[HEIGHT], second[HEIGHT], third[HEIGHT])
    row[SIZE] = 1 + first[SIZE] + second[SIZE] + third[SIZE]
    for symbol in range(nodes.shape[1] - COUNT):
        column = np.uint64(COUNT + symbol)
        row[column] = first[column] + second[column] + third[column] + (symbol == rules[rule, SYMBOL])


@kernel
def _grow(nodes: Ints, rules: Ints, options: Ints, top: int, symbol: int, depth: int, rng: Rng, stack: Ints) -> int:
    """Write a random tree from row `top` on, and return its root, the last row written; or -1 if it grows too big.

    A row of `stack` is an unfinished node: its rule, how many arguments it has so far, and those arguments.
    """
    level, last = -1, top + len(stack)
    while top < last:
        if symbol >= 0:
            level += 1
            choices = options[depth - level, symbol]
            stack[level, 0], stack[level, 1] = choices[1 + below(rng, choices[0])], 0
        rule, done, symbol = stack[level, 0], stack[level, 1], -1
        while done < 3 and rules[rule, ARGUMENT + done] >= 0:
            stack[level, 2 + done] = rules[rule, ARGUMENT + done]
            done += 1
        if done < 3:
            stack[level, 1], symbol = done + 1, ~rules[rule, ARGUMENT + done]
            continue
        _make(nodes, rules, top, rule, stack[level, 2], stack[level, 3], stack[level, 4])
        if level == 0:
            return top
        level -= 1
        stack[level, 1 + stack[level, 1]] = top
        top += 1
    return -1


@kernel
def _descend(nodes: Ints, root: int, column: int, index: int, path: Ints) -> tuple[int, int]:
    """Of the nodes that `column` counts, the one with this index: that node, and how many stand above it.

    Each row of `path` gets one of those, and which of its children leads on.
    """
    node, depth, counts = np.uint64(root), 0, np.uint64(column)
    while True:
        first = nodes[np.uint64(nodes[node, CHILD]), counts]
        second = first + nodes[np.uint64(nodes[node, CHILD + 1]), counts]
        if index >= second + nodes[np.uint64(nodes[node, CHILD + 2]), counts]:
            return int(np.int64(node)), depth
        slot = (index >= first) + (index >= second)
        index -= second if index >= second else first * (index >= first)
        path[depth, 0], path[depth, 1] = node, slot
        node, depth = np.uint64(nodes[node, np.uint64(CHILD + slot)]), depth + 1


@kernel
def _graft(nodes: Ints, rules: Ints, top: int, subtree: int, depth: int, path: Ints) -> int:
    """Copy the path from row `top` on, with `subtree` at its end. Returns the new root."""
    for level in range(depth - 1, -1, -1):
        old, slot = nodes[np.uint64(path[level, 0])], path[level, 1]
        a = subtree if slot == 0 else old[CHILD]
        b = subtree if slot == 1 else old[CHILD + 1]
        c = subtree if slot == 2 else old[CHILD + 2]
        _make(nodes, rules, top, old[RULE], a, b, c)
        subtree = top
        top += 1
    return subtree


@kernel
def plant(
    nodes: Ints, rules: Ints, options: Ints, least: int, top: int, roots: Ints, done: int, rng: Rng, stack: Ints
) -> tuple[int, int]:
    """Ramped half-and-half. Like `breed`, it returns the pool's new top and how many roots are done, and stops
    early when one more tree might not fit."""
    while done < len(roots) and top + 2 * len(stack) <= len(nodes):
        depth = least + done // 2 % (options.shape[1] - least)
        root = _grow(nodes, rules, options[done % 2], top, 0, depth, rng, stack)
        if root >= 0:
            roots[done], top, done = root, root + 1, done + 1
    return top, done


@kernel
def breed(
    nodes: Ints,
    rules: Ints,
    options: Ints,
    parents: Ints,
    crossover: float,
    max_depth: int,
    top: int,
    roots: Ints,
    done: int,
    rng: Rng,
    stack: Ints,
    paths: Ints,
) -> tuple[int, int]:
    """Each child is its parent with one subtree replaced, by one of the next parent's or by a new one.

    `stack` is as long as the largest tree allowed. A child that would pass a limit is a copy instead.
    """
    while done < len(roots) and top + 2 * len(stack) <= len(nodes):
        parent, mate = parents[done], parents[done + 1 if done + 1 < len(roots) else 0]
        crossing = uniform(rng) < crossover
        roots[done] = parent
        for _ in range(CROSSOVER_TRIES if crossing else 1):
            cut, depth = _descend(nodes, parent, SIZE, below(rng, nodes[parent, SIZE]), paths[0])
            symbol, room, free = rules[nodes[cut, RULE], SYMBOL], max_depth - depth, top
            if crossing and nodes[mate, COUNT + symbol]:
                subtree, _ = _descend(nodes, mate, COUNT + symbol, below(rng, nodes[mate, COUNT + symbol]), paths[1])
            elif not crossing and options[0, min(room, options.shape[1] - 1), symbol, 0]:
                subtree = _grow(nodes, rules, options[0], top, symbol, min(room, options.shape[1] - 1), rng, stack)
                free = subtree + 1
            else:
                continue
            spare = len(stack) - nodes[parent, SIZE] + nodes[cut, SIZE]
            if subtree >= 0 and nodes[subtree, HEIGHT] <= room and nodes[subtree, SIZE] <= spare:
                roots[done], top = _graft(nodes, rules, free, subtree, depth, paths[0]), free + depth
                break
        done += 1
    return top, done


@kernel
def compact(nodes: Ints, outputs: Words, fixed: int, roots: Ints, moved: Ints) -> int:
    """Slide the nodes that `roots` reach down over the rest, and return the new top. `moved` starts as zeros."""
    for root in roots:
        moved[root] = 1
    for node in range(len(moved) - 1, fixed - 1, -1):
        if moved[node]:
            for slot in range(3):
                moved[np.uint64(nodes[node, CHILD + slot])] = 1
    top = 0
    for node in range(len(moved)):
        if node < fixed or moved[node]:
            moved[node] = top
            if nodes[node, SOURCE] == node:
                for word in range(outputs.shape[1]):
                    outputs[top, word] = outputs[node, word]
            for column in range(nodes.shape[1]):
                nodes[top, column] = nodes[node, column]
            for column in (SOURCE, CHILD, CHILD + 1, CHILD + 2):
                nodes[top, column] = moved[np.uint64(nodes[top, column])]
            top += 1
    for i in range(len(roots)):
        roots[i] = moved[roots[i]]
    return top

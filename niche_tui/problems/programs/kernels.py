"""Derivation trees in one flat pool: growing, crossover, mutation and clearing out.

A node never changes, so trees share their parts and a child costs only the path from its root to the graft.
Children always stand before their parents. Node 0 is "no child" and the terminals follow it; those have size 0,
for only nonterminals count.
"""

import numpy as np

from niche_tui.common.arrays import Ints, Records, Words
from niche_tui.common.compiled import Rng, at, below, kernel, signed, uniform

CROSSOVER_TRIES = 3
# A production. A negative operator only passes its argument on; a negative argument is ~nonterminal.
RULE = np.dtype([("symbol", "i4"), ("operator", "i4"), ("arguments", "i4", 3)], align=True)
# A tree to be grown. A depth of 0 means none.
ORDER = np.dtype([("symbol", "i4"), ("depth", "i4"), ("full", "i4")], align=True)
# A walk down a tree, to the `index`th of the nodes that `counter` counts. Its trail gets each node on the way,
# times 4, plus the child that leads on.
WALK = np.dtype([("node", "u4"), ("counter", "u4"), ("index", "i4"), ("depth", "i2"), ("going", "i2")], align=True)


def node_type(symbols: int) -> np.dtype[np.void]:
    """`source` is the node that holds this one's output: itself, unless it only passes one on. `counts[0]` is the
    size of the subtree, and `counts[1 + s]` its number of nodes of nonterminal `s`."""
    fields = [("children", "u4", 3), ("source", "u4"), ("rule", "u2"), ("height", "u2"), ("counts", "u2", 1 + symbols)]
    return np.dtype(fields, align=True)


@kernel
def _make(nodes: Records, rules: Records, new: int, rule: int, a: int, b: int, c: int) -> None:
    node, first, second, third = nodes[at(new)], nodes[at(a)], nodes[at(b)], nodes[at(c)]
    node.rule, node.children[0], node.children[1], node.children[2] = rule, a, b, c
    node.source = np.uint32(new) + (first.source - np.uint32(new)) * (rules[at(rule)].operator < 0)
    node.height = 1 + max(first.height, second.height, third.height)
    own = 1 + rules[at(rule)].symbol
    for counter in range(len(node.counts)):
        below_it = first.counts[counter] + second.counts[counter] + third.counts[counter]
        node.counts[counter] = below_it + ((counter == 0) | (counter == own))


@kernel
def _grow(
    nodes: Records, rules: Records, options: Ints, top: int, symbol: int, depth: int, rng: Rng, stack: Ints
) -> int:
    """Write a random tree from node `top` on, and return its root, the last one written; or -1 if it grows too big.

    A row of `stack` is an unfinished node: its rule, how many arguments it has so far, and those arguments.
    """
    level, last = -1, top + len(stack)
    while top < last:
        if symbol >= 0:
            level += 1
            choices = options[at(depth - level), at(symbol)]
            stack[at(level), 0], stack[at(level), 1] = choices[at(1 + below(rng, choices[0]))], 0
        row = stack[at(level)]
        arguments, done, symbol = rules[at(row[0])].arguments, signed(row[1]), -1
        while done < 3 and arguments[at(done)] >= 0:
            row[at(2 + done)] = arguments[at(done)]
            done += 1
        if done < 3:
            row[1], symbol = done + 1, ~arguments[at(done)]
            continue
        _make(nodes, rules, top, signed(row[0]), signed(row[2]), signed(row[3]), signed(row[4]))
        if level == 0:
            return top
        level -= 1
        stack[at(level), at(1 + stack[at(level), 1])] = top
        top += 1
    return -1


@kernel
def grow(
    nodes: Records,
    rules: Records,
    options: Ints,
    orders: Records,
    grown: Ints,
    done: int,
    top: int,
    rng: Rng,
    stack: Ints,
) -> tuple[int, int]:
    """Fill the orders from number `done` on. `options[full, depth, symbol]` is a count, then that many productions.

    Returns how many are done and the pool's new top, stopping early when one more tree might not fit.
    """
    while done < len(orders) and top + len(stack) <= len(nodes):
        order = orders[at(done)]
        depth = min(order.depth, options.shape[1] - 1)
        if depth and options[order.full, depth, order.symbol, 0]:
            grown[done] = _grow(nodes, rules, options[order.full], top, signed(order.symbol), depth, rng, stack)
            top = max(top, grown[done] + 1)
            if grown[done] < 0 and order.symbol == 0:
                continue  # a whole program cannot be left out, and most fit
        done += 1
    return done, top


@kernel
def _aim(nodes: Records, walk: Records, root: int, counter: int, rng: Rng) -> None:
    """Set out for any one of the nodes that the counter counts."""
    walk.node, walk.counter, walk.index = root, counter, below(rng, signed(nodes[at(root)].counts[at(counter)]))


@kernel
def _descend(nodes: Records, walks: Records, trails: Ints, walking: Ints, count: int) -> None:
    """Take the walks `walking[:count]` to their goals.

    They go down together, a level at a time, so that the processor overlaps their look-ups and has no branch to guess.
    """
    depth = 0
    while count:
        for place in range(count):
            i = at(walking[place])
            walk = walks[i]
            node, counter, index = walk.node, walk.counter, signed(walk.index)
            children = nodes[node].children
            first = signed(nodes[children[0]].counts[counter])
            second = signed(nodes[children[1]].counts[counter])
            third = signed(nodes[children[2]].counts[counter])
            past_first, past_second = signed(index >= first), signed(index >= first + second)
            trails[at(depth), i] = node * 4 + past_first + past_second
            walk.node, walk.depth = children[at(past_first + past_second)], depth
            walk.index = index - (first & -past_first) - (second & -past_second)
            walk.going = index < first + second + third
        going = 0
        for place in range(count):
            i = walking[at(going)] = at(walking[place])
            going += walks[i].going
        count, depth = going, depth + 1


@kernel
def choose_cuts(
    nodes: Records,
    rules: Records,
    parents: Ints,
    donors: Ints,
    shift: int,
    crossover: float,
    rng: Rng,
    walks: Records,
    trails: Ints,
    lists: Ints,
    orders: Records,
    subtrees: Ints,
) -> None:
    """For each parent a node to replace, left in `walks[0]` and `trails[0]`, and what is to replace it: one of
    `donors[i - shift]`'s in `subtrees`, or a new one in `orders`, or neither if no try fitted the depth limit."""
    cuts, finds, trying, walking = walks[0], walks[1], lists[0], lists[1]
    count, max_depth = len(parents), trails.shape[1]
    for place in range(count):
        trying[place], orders[place].depth, orders[place].full = place, uniform(rng) >= crossover, 0
    for _ in range(CROSSOVER_TRIES):
        for place in range(count):
            i = walking[place] = at(trying[place])
            _aim(nodes, cuts[i], parents[i], signed(0), rng)
        _descend(nodes, cuts, trails[0], walking, count)
        for place in range(count):
            i = walking[place] = at(trying[place])
            orders[i].symbol = rules[nodes[at(trails[0, at(cuts[i].depth), i] >> 2)].rule].symbol
            _aim(nodes, finds[i], donors[signed(i) - shift], 1 + orders[i].symbol, rng)
        _descend(nodes, finds, trails[1], walking, count)
        failed = 0
        for place in range(count):
            i = trying[at(failed)] = at(trying[place])
            donor, room = trails[1, at(finds[i].depth), i] >> 2, max_depth - cuts[i].depth
            fits = (nodes[at(donor)].height <= room) & (rules[nodes[at(donor)].rule].symbol == orders[i].symbol)
            crossing = orders[i].depth == 0
            subtrees[i] = (donor + 1) * (fits & crossing) - 1
            orders[i].depth *= room
            failed += crossing & (not fits)
        count = failed


@kernel
def graft(
    nodes: Records, rules: Records, cuts: Records, trails: Ints, subtrees: Ints, roots: Ints, most_nodes: int, top: int
) -> int:
    """Replace each root by a copy of its trail that ends in the new subtree, and return the pool's new top.

    A root stays as it is if it has no subtree, or would grow too big; its entry in `subtrees` is then -1.
    """
    for i in range(len(roots)):
        subtree, depth = signed(subtrees[i]), cuts[i].depth
        kept = signed(nodes[at(roots[i])].counts[0]) - signed(nodes[at(trails[at(depth), i] >> 2)].counts[0])
        if subtree < 0 or kept + signed(nodes[at(subtree)].counts[0]) > most_nodes:
            subtrees[i] = -1
            continue
        for level in range(depth - 1, -1, -1):
            old, new = nodes[at(trails[at(level), i] >> 2)], nodes[at(top)].children
            new[0], new[1], new[2] = old.children[0], old.children[1], old.children[2]
            new[at(trails[at(level), i] & 3)] = subtree
            _make(nodes, rules, top, signed(old.rule), signed(new[0]), signed(new[1]), signed(new[2]))
            subtree, top = top, top + 1
        roots[i] = subtree
    return top


@kernel
def compact(nodes: Records, outputs: Words, fixed: int, roots: Ints, moved: Ints, kept: Ints) -> int:
    """Slide the nodes that `roots` reach down over the rest, and return the new top. `moved` starts as zeros."""
    for root in roots:
        moved[root] = 1
    found = 0
    for old in range(len(moved) - 1, fixed - 1, -1):
        if moved[at(old)]:
            kept[at(found)], found = old, found + 1
            for slot in range(3):
                moved[nodes[at(old)].children[slot]] = 1
    for old in range(fixed):
        moved[old] = old
    for place in range(found):
        was, new = at(kept[at(found - 1 - place)]), at(fixed + place)
        moved[was] = new
        if nodes[was].source == was:
            for word in range(outputs.shape[1]):
                outputs[new, word] = outputs[was, word]
        nodes[new] = nodes[was]
        nodes[new].source = moved[nodes[new].source]
        for slot in range(3):
            nodes[new].children[slot] = moved[nodes[new].children[slot]]
    for i in range(len(roots)):
        roots[i] = moved[roots[i]]
    return fixed + found

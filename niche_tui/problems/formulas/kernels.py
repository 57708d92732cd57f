"""Arithmetic on rows of numbers, with the same result on every processor.

exp, log and sin are series for that reason, as in `common.arithmetic`, but a number at a time so that they compile.
"""

import numpy as np

from niche_tui.common.arithmetic import LARGEST_ANGLE
from niche_tui.common.arrays import Floats, Ints, Records
from niche_tui.common.compiled import kernel, signed
from niche_tui.measures.graded import Matrix, dot

ADD, SUBTRACT, MULTIPLY, QUOTIENT, DIVIDE, SQUARE, ROOT, LOG, EXP, SIN, COS, TANH = range(12)
GUARD = 1e-6  # keeps a divisor, or the argument of a logarithm, from 0
LARGEST_POWER = 20.0  # of e
LOG_2 = 0.6931471805599453


@kernel
def _exp(x: float) -> float:
    x = min(max(x, -700.0), 700.0)
    whole = np.floor(x / LOG_2 + 0.5)
    rest, series = x - whole * LOG_2, 1.0
    for term in range(13, 0, -1):
        series = 1 + series * rest * (1 / term)
    return float(series * np.int64((np.int64(whole) + 1023) << 52).view(np.float64)) if x == x else x


@kernel
def _log(x: float) -> float:
    bits = np.float64(x).view(np.int64)
    whole = (bits - 0x3FE6A09E667F3BCD) >> 52  # leaves a number between the roots of 1/2 and of 2
    rest = np.int64(bits - (whole << 52)).view(np.float64)
    ratio, series = (rest - 1) / (rest + 1), 0.0
    for term in range(21, 0, -2):
        series = 1 / term + series * ratio * ratio
    return float(whole * LOG_2 + 2 * ratio * series) if 0 < x < np.inf else np.nan


@kernel
def _sin(x: float, half_turns: float) -> float:
    """Of `x + half_turns * pi`."""
    turns = x / np.pi + half_turns
    whole = np.floor(turns + 0.5)
    rest, series = (turns - whole) * np.pi, 1.0
    for term in range(20, 0, -2):
        series = 1 - series * rest * rest * (1 / (term * (term + 1)))
    sign = 1 - 2 * (whole - 2 * np.floor(whole / 2))
    return float(sign * rest * series) if abs(x) < LARGEST_ANGLE else np.nan


@kernel
def _apply(primitive: int, a: Matrix, b: Matrix, out: Matrix) -> None:
    """As `steps.PRIMITIVES` defines them."""
    if primitive == ADD:
        for i in range(len(out)):
            out[i] = a[i] + b[i]
    elif primitive == SUBTRACT:
        for i in range(len(out)):
            out[i] = a[i] - b[i]
    elif primitive == MULTIPLY:
        for i in range(len(out)):
            out[i] = a[i] * b[i]
    elif primitive == QUOTIENT:
        for i in range(len(out)):
            out[i] = a[i] / np.sqrt(b[i] * b[i] + np.float32(1))
    elif primitive == DIVIDE:
        for i in range(len(out)):
            out[i] = a[i] / (abs(b[i]) + GUARD)
    elif primitive == SQUARE:
        for i in range(len(out)):
            out[i] = a[i] * a[i]
    elif primitive == ROOT:
        for i in range(len(out)):
            out[i] = np.sqrt(abs(a[i]))
    elif primitive == LOG:
        for i in range(len(out)):
            out[i] = _log(abs(a[i]) + GUARD)
    elif primitive == EXP:
        for i in range(len(out)):
            out[i] = _exp(min(a[i], LARGEST_POWER))
    elif primitive == TANH:
        for i in range(len(out)):
            out[i] = 1 - 2 / (_exp(2.0 * a[i]) + 1)
    else:
        for i in range(len(out)):
            out[i] = _sin(np.float64(a[i]), 0.5 if primitive == COS else 0.0)


@kernel
def evaluate(nodes: Records, rules: Records, new: Ints, places: Ints, outputs: Matrix) -> None:
    """Node `n` has its output in row `places[n, 0]`."""
    for number in new:
        node = nodes[number]
        a, b = places[nodes[node.children[0]].source, 0], places[nodes[node.children[1]].source, 0]
        _apply(signed(rules[node.rule].operator), outputs[a], outputs[b], outputs[places[number, 0]])


@kernel
def score(
    places: Ints, outputs: Matrix, target: Matrix, ones: Matrix, lanes: Matrix, errors: Matrix, means: Floats
) -> None:
    """The squared residuals of each program's best straight line to the target (Keijzer, 2003), and their means.

    The target has mean 0 and variance 1. A program that overflows has infinite errors.
    """
    cases = len(target)
    for i in range(len(places)):
        output, row = outputs[places[i]], errors[i]
        centre = np.float32(dot(ones, output, lanes) / cases)
        for case in range(cases):
            row[case] = output[case] - centre
        spread = dot(row, row, lanes)
        if not spread < np.inf:
            for case in range(cases):
                row[case] = np.inf
            means[i] = np.inf
            continue
        # An output that varies only by rounding is a constant.
        varies = spread > 1e-10 * cases * centre * centre + 1e-30
        slope = np.float32(dot(row, target, lanes) / spread if varies else 0)
        for case in range(cases):
            residual = row[case] * slope - target[case]
            row[case] = residual * residual
        means[i] = dot(row, ones, lanes) / cases


@kernel
def list_tree(nodes: Records, rules: Records, root: int, fixed: int, stack: Ints, listed: Ints) -> int:
    """Write a tree in postfix order, backwards, with terminal `t` as `~t`. Gives the length."""
    stack[0], waiting, length = root, 1, 0
    while waiting:
        waiting -= 1
        number = signed(nodes[stack[waiting]].source)
        listed[length] = -number if number < fixed else rules[nodes[number].rule].operator
        length += 1
        for slot in range(2):
            if nodes[number].children[slot]:
                stack[waiting] = nodes[number].children[slot]
                waiting += 1
    return length


@kernel
def run_listed(program: Ints, terminals: Floats, stack: Floats) -> None:
    """A program in postfix order, as `list_tree` numbers it. Its output is left in `stack[0]`."""
    height = 0
    for step in program:
        if step < 0:
            result = terminals[~step]
        else:
            result = stack[len(stack) - 1]
            first = height - 2 if step <= DIVIDE else height - 1
            _apply(signed(step), stack[first], stack[height - 1], result)
            height = first
        top = stack[height]
        for i in range(len(top)):
            top[i] = result[i]
        height += 1

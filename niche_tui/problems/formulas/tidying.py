"""Shortening a formula by algebra: constants are folded, like terms gathered and equal factors made powers."""

import math
from collections.abc import Iterable
from functools import partial

from niche_tui.problems.formulas.steps import Steps, evaluate, fold

MOST_TERMS = 24  # that a product is multiplied out to

Factor = str
"""An input, a function's value or a sum in brackets: its steps with spaces between, and # before each number."""
Product = tuple[tuple[Factor, int], ...]  # each with its power, in order
Sum = dict[Product, float]  # each with its coefficient, which is not 0
ONE: Product = ()


def tidied(steps: Steps, multiply_out: bool, keep_constant: bool = True) -> Steps:
    """Equal to `steps`, but for their constant term unless that is kept."""
    terms = fold(steps, _leaf, partial(_operate, multiply_out))
    if not keep_constant:
        terms.pop(ONE, None)
    return [float(word[1:]) if word.startswith("#") else word for word in _sum_words(terms).split()]


def _leaf(step: float | str) -> Sum:
    return {((step, 1),): 1.0} if isinstance(step, str) else _gathered([(ONE, step)])


def _operate(multiply_out: bool, name: str, *arguments: Sum) -> Sum:
    constants = [terms.get(ONE, 0.0) for terms in arguments if terms.keys() <= {ONE}]
    if len(constants) == len(arguments):
        return _leaf(float(evaluate([*constants, name], {}, 1)[0]))
    first, last = arguments[0], arguments[-1]
    if name == "+":
        return _gathered([*first.items(), *last.items()])
    if name == "-":
        return _gathered([*first.items(), *((product, -number) for product, number in last.items())])
    if name == "**":
        return _raised(first, int(constants[0]))
    if name not in ("*", "/"):
        return _leaf(" ".join([*map(_sum_words, arguments), name]))
    if name == "/":
        last = _raised(last, -1)
    if not constants and not (multiply_out and name == "*" and len(first) * len(last) <= MOST_TERMS):
        first, last = _raised(first, 1), _raised(last, 1)
    return _gathered((_merged(p + q), a * b) for p, a in first.items() for q, b in last.items())


def _raised(terms: Sum, power: int) -> Sum:
    """As one term. A sum goes into brackets, where its first coefficient is 1."""
    if not terms:
        return terms
    product = min(terms, key=_order)
    number = terms[product]
    if len(terms) > 1:
        product = ((_sum_words({own: float(f"{size / number:.15g}") for own, size in terms.items()}), 1),)
    number = math.prod([number if power > 0 else 1 / number] * abs(power))
    return _gathered([(tuple((factor, own * power) for factor, own in product), number)])


def _merged(factors: Product) -> Product:
    powers: dict[Factor, int] = {}
    for factor, power in factors:
        powers[factor] = powers.get(factor, 0) + power
    return tuple((factor, powers[factor]) for factor in sorted(sorted(powers), key=len) if powers[factor])


def _gathered(terms: Iterable[tuple[Product, float]]) -> Sum:
    totals: Sum = {}
    for product, number in terms:
        total = totals.get(product, 0.0) + number
        totals[product] = 0.0 if abs(total) < 1e-13 * abs(number) else total
    return {product: total for product, total in totals.items() if total}


def _order(product: Product) -> tuple[bool, int, Product]:
    """The simplest terms come first, but a constant last."""
    return product == ONE, sum(len(factor) for factor, _ in product), product


def _sum_words(terms: Sum) -> str:
    if not terms:
        return "#0"
    ordered = sorted(terms, key=_order)
    lead = next((product for product in ordered if terms[product] > 0), ordered[0])
    words = [_product_words(lead, terms[lead])]
    for product in ordered:
        if product != lead:
            words += [_product_words(product, abs(terms[product])), "+" if terms[product] > 0 else "-"]
    return " ".join(words)


def _product_words(product: Product, number: float) -> str:
    words = f"#{number!r}"
    for factor, power in sorted(product, key=lambda pair: pair[1] < 0):
        if factor.endswith(" sqrt") and power % 2 == 0:
            factor, power = factor.removesuffix(" sqrt"), power // 2
        if abs(power) > 1:
            factor += f" #{abs(power)} **"
        words = factor if words == "#1.0" and power > 0 else f"{words} {factor} {'*' if power > 0 else '/'}"
    return words

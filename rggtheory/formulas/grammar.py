"""Read a formula by recursive descent. The text is never run: only the forms below are built.

either     = both {("|" | "or") both}
both       = comparison {("&" | "and") comparison}
comparison = ("~" | "not") comparison | sum {("<" | "<=" | ">" | ">=" | "==" | "!=") sum}
sum        = product {("+" | "-") product}
product    = signed {("*" | "/") signed | power}
signed     = ("+" | "-") signed | power
power      = atom ["^" signed]
atom       = number | name | name "(" arguments ")" | "(" either ")" | "|" sum "|" | "√" atom
"""

from __future__ import annotations

import re
from collections.abc import Callable

import sympy as sp
from sympy.logic.boolalg import BooleanAtom, BooleanFunction

from .. import limits
from ..errors import InputError
from .guarded import build
from .symbols import D, HiddenCases, N, T
from .tokens import END, Token, decimal, tokenize
from .vocabulary import KERNEL_FUNCTIONS, SPECIAL_FUNCTIONS, look_up

_HEADING = re.compile(r"^\s*\w+\s*\(\s*(?:t|x\s*,\s*y)\s*\)\s*:?=(?!=)|^\s*K\s*:?=(?!=)")
_RELATIONS = {"<": sp.Lt, "<=": sp.Le, ">": sp.Gt, ">=": sp.Ge, "==": sp.Eq, "!=": sp.Ne}
_CONSTANTS = {"pi": sp.pi, "Pi": sp.pi, "PI": sp.pi, "e": sp.E, "E": sp.E, "t": T, "d": D, "n": N}
_CONSTANTS |= {"EulerGamma": sp.EulerGamma, "Catalan": sp.Catalan}
_TRUTH = {"true": sp.true, "otherwise": sp.true, "false": sp.false}
_NOT_NUMBERS = ("inf", "infinity", "nan", "oo", "zoo")


def read_formula(text: str, may_be_infinite: bool = False) -> sp.Expr:
    """
    >>> read_formula("K(t) = ½ + 0.25t²")
    t**2/4 + 1/2
    """
    reader = _Reader(tokenize(_HEADING.sub("", text)), may_be_infinite)
    formula = reader.either()
    if reader.next != END:
        raise reader.unexpected()
    return indicator(formula)


def is_condition(node: sp.Basic) -> bool:
    return node.is_Relational or isinstance(node, (BooleanFunction, BooleanAtom))


def indicator(node: sp.Basic) -> sp.Expr:
    """A condition counts as 1 where it holds and 0 elsewhere."""
    if isinstance(node, BooleanAtom):
        return sp.Integer(bool(node))
    return HiddenCases(node) if is_condition(node) else node


def _condition(node: sp.Basic) -> sp.Basic:
    if not is_condition(node):
        raise InputError(f"{node} stands where a condition such as t > 0 is needed")
    return node


class _Reader:
    def __init__(self, tokens: list[Token], may_be_infinite: bool) -> None:
        self.tokens, self.may_be_infinite = tokens, may_be_infinite
        self.position = self.depth = 0
        self.within_bars = False

    @property
    def next(self) -> Token:
        return self.tokens[self.position]

    def take(self, *texts: str) -> str:
        text = self.next.text
        if text not in texts:
            return ""
        self.position += 1
        return text

    def expect(self, text: str) -> None:
        if not self.take(text):
            raise InputError(f"the formula lacks a closing {text!r}") if self.next == END else self.unexpected()

    def unexpected(self) -> InputError:
        if self.next == END:
            return InputError("the formula ends where a number, a name or a bracket is needed")
        before = "".join(token.text for token in self.tokens[max(0, self.position - 6) : self.position])
        cure = {",": "decimals take a point, and thousands no comma", "=": "compare with >= or <="}
        place = f"after {before!r}" if before else "at the start"
        return InputError(f"unexpected {self.next.text!r} {place}: {cure.get(self.next.text, 'check the formula')}")

    def nested(self, rule: Callable[[], sp.Basic]) -> sp.Basic:
        self.depth += 1
        if self.depth > limits.NESTING:
            raise InputError(f"the formula is nested too deeply: the limit is {limits.NESTING} levels")
        node = rule()
        self.depth -= 1
        return node

    def either(self) -> sp.Basic:
        parts = [self.both()]
        while self.take("|", "or"):
            parts.append(self.both())
        return parts[0] if len(parts) == 1 else sp.Or(*map(_condition, parts))

    def both(self) -> sp.Basic:
        parts = [self.comparison()]
        while self.take("&", "and"):
            parts.append(self.comparison())
        return parts[0] if len(parts) == 1 else sp.And(*map(_condition, parts))

    def comparison(self) -> sp.Basic:
        if self.take("~", "not"):
            return sp.Not(_condition(self.nested(self.comparison)))
        left, links = self.sum(), []
        while relation := self.take(*_RELATIONS):
            right = self.sum()
            links.append(_RELATIONS[relation](indicator(left), indicator(right), evaluate=False))
            left = right
        return left if not links else links[0] if len(links) == 1 else sp.And(*links)

    def sum(self) -> sp.Basic:
        terms = [self.product()]
        while operator := self.take("+", "-"):
            term = indicator(self.product())
            terms.append(term if operator == "+" else -term)
        return terms[0] if len(terms) == 1 else build(sp.Add, *map(indicator, terms))

    def product(self) -> sp.Basic:
        node, operator = self.signed(), ""
        while True:
            if self.touches_operand(node):
                if operator == "/":
                    raise InputError("a product without * after / is ambiguous, as in 1/2t: write t/2 or 1/(2*t)")
                factor = indicator(self.power())
            elif operator := self.take("*", "/"):
                factor = indicator(self.signed())
            else:
                return node
            if operator == "/":
                factor = sp.S.One / factor if factor.is_Rational else build(sp.Pow, factor, sp.S.NegativeOne)
            node = build(sp.Mul, indicator(node), factor)

    def touches_operand(self, left: sp.Basic) -> bool:
        """Whether a factor follows with no * between, as in 2t or (1 - t)(1 + t)."""
        if self.next.text == "|":
            return not self.within_bars and not is_condition(left)
        return self.next.text in ("(", "√") or self.next.kind == "name" and self.next.text not in ("and", "or")

    def signed(self) -> sp.Basic:
        if operator := self.take("+", "-"):
            operand = indicator(self.nested(self.signed))
            return operand if operator == "+" else -operand
        return self.power()

    def power(self) -> sp.Basic:
        base = self.atom()
        if not self.take("^"):
            return base
        bare_exponent = self.next.text != "("
        exponent = indicator(self.nested(self.signed))
        if bare_exponent and self.next.kind == "name" and not base.has(T) and self.touches_operand(exponent):
            raise InputError("a product without * after ^ is ambiguous, as in e^2t: write e^(2*t) or e^2*t")
        return build(sp.Pow, indicator(base), exponent)

    def atom(self) -> sp.Basic:
        token = self.next
        if token.kind in ("number", "name"):
            self.position += 1
            return decimal(token.text) if token.kind == "number" else self.named(token.text)
        if self.take("("):
            return self.enclosed(self.either, ")")
        if self.take("|"):
            return KERNEL_FUNCTIONS["abs"].build(indicator(self.enclosed(self.sum, "|")))
        if self.take("√"):
            return build(sp.sqrt, indicator(self.nested(self.atom)))
        raise self.unexpected()

    def enclosed(self, rule: Callable[[], sp.Basic], closing: str) -> sp.Basic:
        outer, self.within_bars = self.within_bars, closing == "|"
        node = self.nested(rule)
        self.within_bars = outer
        self.expect(closing)
        return node

    def named(self, name: str) -> sp.Basic:
        if name in _CONSTANTS or name.lower() in _TRUTH:
            return _CONSTANTS[name] if name in _CONSTANTS else _TRUTH[name.lower()]
        if name == "oo" and self.may_be_infinite:
            return sp.oo
        if name.lower() in _NOT_NUMBERS:
            raise InputError(f"{name} is not a finite number")
        if self.take("("):
            return self.enclosed(self.cases if name.lower() == "piecewise" else lambda: self.call(name), ")")
        if name == "phi" or name.lower() in ("eq", "ne", *SPECIAL_FUNCTIONS) or name.lower() not in KERNEL_FUNCTIONS:
            return sp.Symbol(name)
        if name.lower() == "hard":
            raise InputError("hard needs its edge density, as in hard(1/10)")
        if self.next.text == "^" or self.next.kind == "number" or self.touches_operand(T):
            raise InputError(f"{name} needs its argument in brackets, as in {name}(t)^2")
        return self.apply(name, [T])

    def call(self, name: str) -> sp.Expr:
        look_up(name, KERNEL_FUNCTIONS)
        arguments = [indicator(self.either())]
        while self.take(","):
            arguments.append(indicator(self.either()))
        return self.apply(name, arguments)

    def apply(self, name: str, arguments: list[sp.Expr]) -> sp.Expr:
        function = look_up(name, KERNEL_FUNCTIONS)
        if not function.fewest <= len(arguments) <= function.most:
            cure = f": for a product, write {name}*(...)" * (name == "beta")
            raise InputError(f"{name} takes {function.fewest} argument(s), not {len(arguments)}{cure}")
        return build(function.build, *arguments)

    def cases(self) -> sp.Expr:
        cases: list[tuple[sp.Expr, sp.Basic]] = []
        while not cases or self.take(","):
            opened = self.take("(")
            value = indicator(self.either())
            if not (opened and self.take(",")):
                raise InputError("write cases as Piecewise((value, condition), ..., (value, True))")
            cases.append((value, _condition(self.either())))
            self.expect(")")
        if any(condition.has(sp.Piecewise) for _, condition in cases):
            raise InputError("a Piecewise cannot stand within a condition: write that condition in t itself")
        return HiddenCases(sp.Piecewise(*cases, evaluate=False))

"""Random float expressions, of which every device must give the same bits.

They use the function's `hash`, so that a compiler can fold few of them.

Only correctly rounded operations occur. A device may flush subnormals, so each expression knows how small it can get,
and an operand that could lead to one is made coarser first. A NaN's sign and payload never reach an integer or memory.
"""

from __future__ import annotations

import random
from collections.abc import Callable
from dataclasses import dataclass

from c_types import DOUBLE, FLOAT, SCALARS, SIGNED, UNSIGNED, Scalar

FRACTION_BITS = {FLOAT: 23, DOUBLE: 52}
# The smallest normal number is 2 to the minus this.
NORMAL_DEPTH = {FLOAT: 126, DOUBLE: 1022}
COARSE_DEPTH = 20


def _helpers(scalar: Scalar) -> str:
    name, word = scalar.name, UNSIGNED[scalar.size].name
    shift, sign = FRACTION_BITS[scalar], 1 << (8 * scalar.size - 1)
    one, infinity = (NORMAL_DEPTH[scalar] + 1) << shift, sign - (1 << shift)
    nan = infinity | 1 << (shift - 1)
    special = ", ".join(f"{bits:#x}U" for bits in (0, sign, infinity, sign | infinity, nan, one, infinity - 1, one + 1))
    return f"""\
static {word} bits_of_{name}({name} x) {{ return x != x ? {nan:#x}U : as_{word}(x); }}
static {name} coarse_{name}({name} x) {{
  if (fabs(x) >= 0x1p-{COARSE_DEPTH}f) return x;
  return as_{name}(x != x ? {nan:#x}U : as_{word}(x) & {sign:#x}U);
}}
static {name} ordinary_{name}(ulong n) {{
  return as_{name}((({word})(n * 0x9E3779B97F4A7C15UL) & {sign | (16 << shift) - 1:#x}U) + {one - (7 << shift):#x}U);
}}
static CONSTANT {word} special_{name}[8] = {{{special}}};
"""


def _truncation(source: Scalar, target: Scalar) -> str:
    is_signed = target in SIGNED.values()
    end = f"0x1p{8 * target.size - is_signed}f"
    test = f"x > {'-' + end if is_signed else '-1.0f'} && x < {end}"
    return f"static {target.name} {source.name}_to_{target.name}({source.name} x) {{ return {test} ? x : 7.0f; }}\n"


FLOAT_PRELUDE = "".join(
    _helpers(source) + "".join(_truncation(source, target) for target in SCALARS) for source in (FLOAT, DOUBLE)
)


@dataclass(frozen=True)
class Real:
    """An operand whose value is 0, not finite, or at least 2 to the minus `depth` in magnitude."""

    text: str
    depth: int


class Reals:
    """`integer` makes an integer operand of a given depth. `variable` finds an lvalue of a type, if there is one."""

    def __init__(
        self,
        rng: random.Random,
        types: list[Scalar],
        integer: Callable[[int], str],
        variable: Callable[[Scalar], str | None],
    ) -> None:
        self.rng = rng
        self.types = types
        self.integer = integer
        self.variable = variable

    def literal(self, scalar: Scalar) -> Real:
        """A constant expression."""
        bits, largest = FRACTION_BITS[scalar], NORMAL_DEPTH[scalar] + 1
        exponent = self.rng.choice([*range(-4, 5), -30, -25, bits, 31, 63, largest // 2, largest])
        any_number = f"{(1 << bits) + self.rng.getrandbits(bits):#x}p{exponent - bits}"
        digits = self.rng.choice([any_number] * 5 + ["0.0", "0.0", "0.5", "1.0", "2.0", f"0x1p{bits}", ""])
        text = f"{digits}{'f' * (scalar == FLOAT)}" if digits else f"({scalar.name})INFINITY"
        return Real(f"({self.rng.choice('+-')}{text})", max(-exponent, 1))

    def _leaf(self, scalar: Scalar) -> Real:
        choice, name = self.rng.random(), scalar.name
        if choice < 0.25 and (variable := self.variable(scalar)):
            return Real(f"coarse_{name}({variable})", COARSE_DEPTH)
        if choice < 0.55:
            return Real(f"ordinary_{name}((ulong){self.integer(0)} + hash)", 7)
        if choice < 0.68:
            return Real(f"as_{name}(special_{name}[((uint){self.integer(0)} + hash) % 8])", 0)
        if choice < 0.82:
            return Real(f"(({name}){self.integer(1)})", 0)
        return self.literal(scalar)

    def _within(self, scalar: Scalar, depth: int, limit: int) -> Real:
        real = self.real(scalar, depth)
        return real if real.depth <= limit else Real(f"coarse_{scalar.name}({real.text})", COARSE_DEPTH)

    def real(self, scalar: Scalar, depth: int) -> Real:
        choice, name = self.rng.random(), scalar.name
        if depth <= 0 or choice < 0.1:
            return self._leaf(scalar)
        if choice < 0.22:
            source = self._within(self.rng.choice(self.types), depth - 1, NORMAL_DEPTH[FLOAT])
            return Real(f"(({name})({self.rng.choice(self.types).name}){source.text})", source.depth)
        if choice < 0.27:
            return Real(f"(({name}){self._truncated(scalar, depth - 1)})", 0)
        return self._operation(scalar, depth - 1)

    def _operation(self, scalar: Scalar, depth: int) -> Real:
        """Many forms repeat an operand or hold a constant, to tempt a driver to simplify them."""
        bits, pick = FRACTION_BITS[scalar], self.rng.choice
        # No form goes deeper than a product of two operands and twice the fraction's bits, or a product of three.
        limit = min((NORMAL_DEPTH[scalar] - 2 * bits) // 2, NORMAL_DEPTH[scalar] // 3)
        first, second = self._within(scalar, depth, limit), self._within(scalar, depth - 1, limit)
        third, constant, other = self._leaf(scalar), self.literal(scalar), self.literal(scalar)
        a, b, c, k = first.text, second.text, third.text, constant.text
        deepest, product = max(first.depth, second.depth), first.depth + second.depth
        forms = [
            *[(f"{a} {pick('+-')} {b}", deepest + bits)] * 2,
            *[(f"{a} * {b}", product)] * 2,
            (f"fma({a}, {b}, {c})", max(product + bits, third.depth) + bits),
            (f"fma({a}, {b}, -({a} * {b}))", product + 2 * bits),
            (f"{a} * {b} {pick('+-')} {c}", max(product, third.depth) + bits),
            (f"{c} * {a} + {c} * {b}", third.depth + deepest + bits),
            (f"({a} + {b}) - {pick([a, b])}", deepest + bits),
            (f"({a} + {k}) - {k}", max(first.depth, constant.depth) + bits),
            (f"{a} * {k} * {other.text}", first.depth + constant.depth + other.depth),
            (pick([f"{a} - {a}", f"{a} * 0", f"{a} + 0", f"0 - {a}", f"-{a}", f"fabs({a})"]), first.depth),
            (f"-({a} - {b})", deepest + bits),
            (f"{pick(['floor', 'ceil', 'trunc', 'rint', 'round'])}({a})", 0),
            # Which of two zeros these return is open, and the sum hides it.
            (f"{pick(['fmin', 'fmax'])}({a}, {b}) + 0", deepest),
            (f"copysign({a}, coarse_{scalar.name}({b}))", first.depth),
            (f"{a} {pick(['<', '>', '<=', '>='])} {b} ? {a} : {b}", deepest),
        ]
        text, result_depth = pick(forms)
        assert result_depth <= NORMAL_DEPTH[scalar]
        return Real(f"({text})", result_depth)

    def _truncated(self, scalar: Scalar, depth: int) -> str:
        return f"{scalar.name}_to_{self.rng.choice(SCALARS).name}({self.real(scalar, depth).text})"

    def test(self, depth: int) -> str:
        scalar, pick = self.rng.choice(self.types), self.rng.choice
        a, b = self.real(scalar, depth).text, self.real(scalar, 0).text
        if self.rng.random() < 0.2:
            return f"({pick(['isnan', 'isinf', 'isfinite'])}({a}) != 0)"
        return f"({pick(['', '!'])}({a} {pick(['<', '<=', '>', '>=', '==', '!='])} {pick([a, b, b, b])}))"

    def bits(self, scalar: Scalar, depth: int) -> str:
        return f"bits_of_{scalar.name}({self.real(scalar, depth).text})"

    def as_integer(self, depth: int) -> str:
        scalar, choice = self.rng.choice(self.types), self.rng.random()
        if choice < 0.2:
            return self.test(depth)
        return self._truncated(scalar, depth) if choice < 0.5 else self.bits(scalar, depth)

    def storable(self, scalar: Scalar, depth: int) -> str:
        return f"as_{scalar.name}({self.bits(scalar, depth)})"

    def compensated_sum(self) -> list[str]:
        """Floats that go round a loop. Sums never get deeper than the last bit of their terms."""
        scalar = self.rng.choice(self.types)
        name, term = scalar.name, f"ordinary_{scalar.name}((ulong){self.integer(0)} + hash + n)"
        step = f"{name} y = {term} - lost, t = sum + y; lost = (t - sum) - y; sum = t;"
        return [
            "{",
            f"  {name} sum = {self._within(scalar, 1, 40).text}, lost = 0;",
            f"  for (uint n = 0; n < 2 + hash % 3; ++n) {{ {step} }}",
            f"  MIX(bits_of_{name}(sum)); MIX(bits_of_{name}(lost));",
            "}",
        ]

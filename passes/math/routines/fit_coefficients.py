#!/usr/bin/env python3
"""Derives the constants of the math routines: fit_coefficients.py > coefficients.h.

Each polynomial interpolates its function at Chebyshev nodes, in 120-digit arithmetic, with the fewest terms that
keep the error of the whole routine under a fraction of an ulp.
"""

import functools
import math
import struct
import textwrap
from collections.abc import Callable
from dataclasses import dataclass
from decimal import Decimal, getcontext
from fractions import Fraction

getcontext().prec = 120
Function = Callable[[Decimal], Decimal]


def power_series(x: Decimal, term: Callable[[int], Fraction], count: int = 70) -> Decimal:
    total = Decimal(0)
    for n in reversed(range(count)):
        coefficient = term(n)
        total = total * x + Decimal(coefficient.numerator) / coefficient.denominator
    return total


def scaled_pi(bits: int) -> int:
    """Pi * 2**bits, to within a few thousand, by Machin's formula."""

    def arccot(n: int) -> int:
        return sum((-1 if k % 2 else 1) * ((1 << bits) // (n ** (2 * k + 1) * (2 * k + 1))) for k in range(bits // 4))

    return 16 * arccot(5) - 4 * arccot(239)


PI = Decimal(scaled_pi(500)) / (1 << 500)


def alternating(n: int, denominator: int) -> Fraction:
    return Fraction(-1 if n % 2 else 1, denominator)


def atan_ratio(z: Decimal) -> Decimal:
    """atan(t) / t for z = t * t, after halving the angle."""
    shrink = 1 / (1 + (1 + z).sqrt())
    return 2 * shrink * power_series(z * shrink * shrink, lambda n: alternating(n, 2 * n + 1))


def erf_ratio(z: Decimal) -> Decimal:
    """erf(x) / x for z = x * x."""
    return 2 / PI.sqrt() * power_series(z, lambda n: alternating(n, math.factorial(n) * (2 * n + 1)), 130)


def erfc_tail(t: Decimal) -> Decimal:
    x = 2 * (1 + t) / (1 - t)
    if x < 3:
        return (x + 2) * (x * x).exp() * (1 - x * erf_ratio(x * x))
    fraction = x  # Laplace's continued fraction.
    for n in range(300, 0, -1):
        fraction = x + Decimal(n) / 2 / fraction
    return (x + 2) / (fraction * PI.sqrt())


def bernoulli_numbers(count: int) -> list[Fraction]:
    numbers = [Fraction(1)]
    for m in range(1, count):
        numbers.append(-sum((math.comb(m + 1, k) * numbers[k] for k in range(m)), Fraction(0)) / (m + 1))
    return numbers


BERNOULLI = bernoulli_numbers(42)


def stirling(x: Decimal) -> Decimal:
    return (x - Decimal("0.5")) * x.ln() - x + (2 * PI).ln() / 2


def log_gamma(x: Decimal) -> Decimal:
    far = x + 60
    rest = power_series(1 / (far * far), lambda n: BERNOULLI[2 * n + 2] / ((2 * n + 2) * (2 * n + 1)), 20) / far
    return stirling(far) + rest - math.prod((x + k for k in range(60)), start=Decimal(1)).ln()


@dataclass
class Fit:
    name: str
    meaning: str
    low: float
    high: float
    weight: float  # The most that an error of the polynomial counts, relative to the routine's result.
    function: Function


def series(term: Callable[[int], Fraction]) -> Function:
    return lambda x: power_series(x, term)


FITS = [
    Fit("kSin", "sin(r) = r + r^3 P(r^2)", 0, 0.62, 0.7, series(lambda n: -alternating(n, math.factorial(2 * n + 3)))),
    Fit(
        "kCos",
        "cos(r) = 1 - r^2 / 2 + r^4 P(r^2)",
        0,
        0.62,
        0.55,
        series(lambda n: alternating(n, math.factorial(2 * n + 4))),
    ),
    Fit("kAtan", "atan(t) = t + t^3 P(t^2)", 0, 1, 1, lambda z: (atan_ratio(z) - 1) / z),
    Fit(
        "kAsin",
        "asin(t) = t + t^3 P(t^2)",
        0,
        0.25,
        0.5,
        series(lambda n: Fraction(math.comb(2 * n + 2, n + 1), 4 ** (n + 1) * (2 * n + 3))),
    ),
    Fit("kExp", "exp(r) = 1 + r + r^2 P(r)", -0.35, 0.35, 0.5, series(lambda n: Fraction(1, math.factorial(n + 2)))),
    # pow multiplies this error by up to 745.
    Fit("kLog", "2 atanh(s) = 2 s + 2 s^3 / 3 + s^5 P(s^2)", 0, 0.0295, 0.05, series(lambda n: Fraction(2, 2 * n + 5))),
    Fit("kErf", "erf(x) = x + x P(x^2)", 0, 1, 1, lambda z: erf_ratio(z) - 1),
    Fit("kErfc", "erfc(x) = exp(-x^2) P((x - 2) / (x + 2)) / (x + 2)", -0.6, 0.87, 0.5, erfc_tail),
    Fit("kLogGamma", "log gamma(2 + t) = t P(t)", -0.5, 0.501, 2, lambda t: log_gamma(2 + t) / t),
    Fit(
        "kStirling",
        "log gamma(x) = (x - 1/2) log(x) - x + log(2 pi) / 2 + P(1 / x^2) / x",
        0,
        1 / 64,
        0.125,
        lambda w: (log_gamma(1 / w.sqrt()) - stirling(1 / w.sqrt())) / w.sqrt(),
    ),
]


def chebyshev_nodes(fit: Fit, count: int) -> list[Decimal]:
    # Rounded, so that the result does not depend on the C library's cosine.
    cosines = (round(math.cos(math.pi * (k + 0.5) / count), 9) for k in range(count))
    return [Decimal((fit.low + fit.high + (fit.high - fit.low) * cosine) / 2) for cosine in cosines]


def interpolate(nodes: list[Decimal], function: Function) -> list[Decimal]:
    """Newton's divided differences, multiplied out. The highest power comes first."""
    differences = [function(x) for x in nodes]
    for level in range(1, len(nodes)):
        for k in reversed(range(level, len(nodes))):
            differences[k] = (differences[k] - differences[k - 1]) / (nodes[k] - nodes[k - level])
    result: list[Decimal] = []
    for node, difference in zip(reversed(nodes), reversed(differences), strict=True):
        result = [a - node * b for a, b in zip([*result, difference], [Decimal(0), *result], strict=True)]
    return result


def evaluate(polynomial: list[Decimal], x: Decimal) -> Decimal:
    return functools.reduce(lambda total, coefficient: total * x + coefficient, polynomial)


def shortest_polynomial(fit: Fit, precision: int) -> list[Decimal]:
    samples = [(x, fit.function(x)) for x in chebyshev_nodes(fit, 101)]
    for count in range(1, 40):
        polynomial = interpolate(chebyshev_nodes(fit, count), fit.function)
        error = max(abs(evaluate(polynomial, x) - y) for x, y in samples)
        if float(error) * fit.weight < 2.0 ** -(precision + 1):
            return polynomial
    raise ValueError(f"{fit.name} does not converge")


def pieces(value: Decimal, bits: int, count: int) -> list[Decimal]:
    """`count` numbers that add up to `value`; all but the last have at most `bits` significant bits."""
    result = []
    for _ in range(count - 1):
        significand, exponent = math.frexp(float(value))
        result.append(Decimal(math.ldexp(round(math.ldexp(significand, bits)), exponent - bits)))
        value -= result[-1]
    return [*result, value]


def print_array(declaration: str, items: list[str]) -> None:
    print(textwrap.fill(f"inline constexpr {declaration}[] = {{{', '.join(items)}}};", 120, subsequent_indent="    "))


def print_table(name: str, meaning: str, single: list[Decimal], double: list[Decimal]) -> None:
    print(f"\n// {meaning}")
    print_array(f"double {name}32", [f"{struct.unpack('f', struct.pack('f', float(c)))[0]:.9g}" for c in single])
    print_array(f"double {name}64", [repr(float(c)) for c in double])
    print(f"inline constexpr Coefficients {name} = {{{name}32, {name}64}};")


def main() -> None:
    print("// Written by fit_coefficients.py. Polynomials start with the highest power.")
    print("#ifndef SPVLEGAL_PASSES_MATH_COEFFICIENTS_H_\n#define SPVLEGAL_PASSES_MATH_COEFFICIENTS_H_\n")
    print('#include <cstdint>\n\n#include "passes/math/routines/float_bits.h"\n')
    print("namespace spvlegal::math {\n// clang-format off\n// NOLINTBEGIN(modernize-use-std-numbers)")
    for fit in FITS:
        meaning = f"{fit.meaning}, with P on [{fit.low}, {fit.high}]."
        print_table(fit.name, meaning, shortest_polynomial(fit, 24), shortest_polynomial(fit, 53))
    short = "as a sum whose leading terms are short, so that their products with"
    ln2, ln10, half_pi = Decimal(2).ln(), Decimal(10).ln(), PI / 2
    print_table(
        "kHalfPiPieces", f"pi / 2 {short} a quotient are exact.", pieces(half_pi, 12, 4), pieces(half_pi, 31, 4)
    )
    print_table("kLn2Pieces", f"log(2) {short} an exponent are exact.", pieces(ln2, 15, 2), pieces(ln2, 41, 2))
    for name, meaning, value in [
        ("kHalfPi", "pi / 2", half_pi),
        ("kLn10", "log(10)", ln10),
        ("kTwoThirds", "2 / 3", Decimal(2) / 3),
        ("kLogRootTwoPi", "log(2 pi) / 2", (2 * PI).ln() / 2),
    ]:
        print_table(name, f"{meaning} in twice the precision.", pieces(value, 24, 2), pieces(value, 53, 2))
    words = 37
    bits = (2 << (1400 + 32 * words)) // scaled_pi(1400)
    print("\n// 2 / pi in base 2^32, from its integer part on.")
    print_array("uint32_t kTwoOverPi", [f"0x{(bits >> 32 * k) & 0xFFFFFFFF:08X}" for k in range(words, -1, -1)])
    print("\n// NOLINTEND(modernize-use-std-numbers)\n// clang-format on\n}  // namespace spvlegal::math")
    print("\n#endif  // SPVLEGAL_PASSES_MATH_COEFFICIENTS_H_")


if __name__ == "__main__":
    main()

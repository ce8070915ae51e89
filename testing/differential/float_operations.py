"""The interpreter's float instructions, on bit patterns. They round to the nearest, ties to even."""

from __future__ import annotations

import math
import operator
import struct
from collections.abc import Callable, Sequence
from fractions import Fraction

# By width: the bits of the fraction, and the largest exponent.
FORMATS = {32: (23, 127), 64: (52, 1023)}

Number = float | Fraction


def decode(bits: int, width: int) -> float:
    return float(struct.unpack("<f" if width == 32 else "<d", bits.to_bytes(width // 8, "little"))[0])


def encode(number: Number, width: int) -> int:
    fraction_bits, largest = FORMATS[width]
    infinity = (2 * largest + 1) << fraction_bits
    sign = (math.copysign(1, number) < 0 if isinstance(number, float) else number < 0) << (width - 1)
    if isinstance(number, float) and not math.isfinite(number):
        return sign | infinity | math.isnan(number) << (fraction_bits - 1)
    if number == 0:
        return sign
    magnitude = abs(Fraction(number))
    exponent = magnitude.numerator.bit_length() - magnitude.denominator.bit_length()
    exponent = max(exponent - (magnitude < Fraction(2) ** exponent), 1 - largest)
    steps = round(magnitude / Fraction(2) ** (exponent - fraction_bits))
    return sign | min(((exponent + largest - 1) << fraction_bits) + steps, infinity)


def parse(text: str, width: int) -> int:
    """spirv-dis writes infinities and NaNs with the exponent after the largest."""
    fraction_bits, largest = FORMATS[width]
    if text.endswith(f"p+{largest + 1}"):
        return encode(float.fromhex(text.split("p")[0] + f"p{largest}"), width) + (1 << fraction_bits)
    return encode(float.fromhex(text) if "x" in text else float(text), width)


def fma(a: float, b: float, c: float) -> Number:
    if a == 0 or b == 0 or not (math.isfinite(a) and math.isfinite(b)):
        return a * b + c
    return Fraction(a) * Fraction(b) + Fraction(c) if math.isfinite(c) else c


def to_whole(rule: Callable[[float], int]) -> Callable[[float], float]:
    return lambda x: math.copysign(rule(x), x) if math.isfinite(x) else x


def unordered(a: float, b: float) -> bool:
    return math.isnan(a) or math.isnan(b)


def comparison(test: Callable[[float, float], bool], if_unordered: bool) -> Callable[[float, float], bool]:
    return lambda a, b: if_unordered if unordered(a, b) else test(a, b)


# A double has over twice a float's bits, so a sum or product of floats may be rounded to a double first.
TO_FLOAT: dict[str, Callable[..., Number]] = {
    "OpFAdd": operator.add,
    "OpFSub": operator.sub,
    "OpFMul": operator.mul,
    "OpFNegate": operator.neg,
    "OpFConvert": float,
    "fma": fma,
    "fabs": abs,
    "copysign": math.copysign,
    "fmin": lambda a, b: b if math.isnan(a) or b < a else a,
    "fmax": lambda a, b: b if math.isnan(a) or b > a else a,
    "floor": to_whole(math.floor),
    "ceil": to_whole(math.ceil),
    "trunc": to_whole(math.trunc),
    "rint": to_whole(round),
    "round": to_whole(lambda x: math.floor(abs(Fraction(x)) + Fraction(1, 2))),
}

RELATIONS = {
    "Equal": operator.eq,
    "NotEqual": operator.ne,
    "LessThan": operator.lt,
    "LessThanEqual": operator.le,
    "GreaterThan": operator.gt,
    "GreaterThanEqual": operator.ge,
}

TO_INTEGER: dict[str, Callable[..., int]] = {
    **{f"OpFOrd{name}": comparison(test, False) for name, test in RELATIONS.items()},
    **{f"OpFUnord{name}": comparison(test, True) for name, test in RELATIONS.items()},
    # Optimizers convert before they know that the number is in range.
    **dict.fromkeys(["OpConvertFToS", "OpConvertFToU"], lambda x: int(x) if math.isfinite(x) else 0),
    "OpOrdered": lambda a, b: not unordered(a, b),
    "OpUnordered": unordered,
    "OpIsNan": math.isnan,
    "OpIsInf": math.isinf,
    "OpIsFinite": math.isfinite,
}


def compute(op: str, width: int, operands: Sequence[int], widths: Sequence[int]) -> int | None:
    """None if `op` is not known here."""
    if op in ("OpConvertSToF", "OpConvertUToF"):
        is_negative = op == "OpConvertSToF" and operands[0] >> (widths[0] - 1)
        return encode(Fraction(operands[0] - (is_negative << widths[0])), width)
    if op in TO_FLOAT:
        return encode(TO_FLOAT[op](*map(decode, operands, widths)), width)
    return TO_INTEGER[op](*map(decode, operands, widths)) % (1 << width) if op in TO_INTEGER else None

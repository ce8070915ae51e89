"""Runs the OpenCL-flavoured SPIR-V of a generated program as the specification describes it, sharing no code with
spvlegal. It knows the instructions that such programs compile to.

A pointer is a number: an object's number in the upper half, a byte offset in the lower. A composite is a list,
and a float is its bits.
"""

from __future__ import annotations

import operator
from collections.abc import Callable, Generator
from dataclasses import dataclass, field
from typing import Any

import float_operations

# An integer, or a list of values.
Value = Any
Step = Generator[None, None, Value]

STEP_LIMIT = 2_000_000
# A function's address is this plus its id.
FIRST_FUNCTION = 1 << 62


class UndefinedError(Exception):
    """The module does something that has no defined result."""


class UnsupportedError(Exception):
    """The module needs more than this interpreter knows."""


@dataclass
class Type:
    size: int
    alignment: int
    bits: int = 0
    parts: list[Type] = field(default_factory=list)
    offsets: list[int] = field(default_factory=list)
    stride: int = 0
    pointee: str = ""
    is_float: bool = False

    def decode(self, data: bytes | bytearray) -> Value:
        if self.bits:
            return int.from_bytes(data[: self.size], "little") % (1 << self.bits)
        return [part.decode(data[at:]) for part, at in zip(self.parts, self.offsets, strict=True)]

    def encode(self, value: Value) -> bytearray:
        if self.bits:
            return bytearray(value.to_bytes(self.size, "little"))
        data = bytearray(self.size)
        for part, at, each in zip(self.parts, self.offsets, value, strict=True):
            data[at : at + part.size] = part.encode(each)
        return data


@dataclass
class Inst:
    result: str
    op: str
    words: list[str]


def signed(value: int, bits: int) -> int:
    return value - (1 << bits) if value >> (bits - 1) & 1 else value


def quotient(a: int, b: int) -> int:
    """Rounds towards zero. Optimizers divide before they know that the result is needed."""
    return 0 if b == 0 else abs(a) // abs(b) * (1 if (a < 0) == (b < 0) else -1)


COMPARISONS = {
    "LessThan": operator.lt,
    "LessThanEqual": operator.le,
    "GreaterThan": operator.gt,
    "GreaterThanEqual": operator.ge,
}

SIGNED_OPERATIONS: dict[str, Callable[..., int]] = {
    **{f"OpS{name}": test for name, test in COMPARISONS.items()},
    "OpSConvert": int,
    "OpSDiv": quotient,
    "OpSRem": lambda a, b: a - b * quotient(a, b),
    "OpShiftRightArithmetic": lambda a, b: a >> b % 128,
    "s_abs": abs,
    "s_max": max,
    "s_min": min,
}

OPERATIONS: dict[str, Callable[..., int]] = {
    **{f"OpU{name}": test for name, test in COMPARISONS.items()},
    **dict.fromkeys(["OpUConvert", "OpConvertPtrToU", "OpConvertUToPtr", "OpCopyObject"], int),
    **dict.fromkeys(["OpPtrCastToGeneric", "OpGenericCastToPtr"], int),
    **dict.fromkeys(["OpIEqual", "OpPtrEqual", "OpLogicalEqual"], operator.eq),
    **dict.fromkeys(["OpINotEqual", "OpPtrNotEqual", "OpLogicalNotEqual"], operator.ne),
    **dict.fromkeys(["OpBitwiseAnd", "OpLogicalAnd"], operator.and_),
    **dict.fromkeys(["OpBitwiseOr", "OpLogicalOr"], operator.or_),
    **dict.fromkeys(["OpNot", "OpLogicalNot"], operator.invert),
    "OpBitwiseXor": operator.xor,
    "OpIAdd": operator.add,
    "OpISub": operator.sub,
    "OpIMul": operator.mul,
    "OpSNegate": operator.neg,
    "OpUDiv": quotient,
    "OpUMod": lambda a, b: a - b * quotient(a, b),
    "OpShiftLeftLogical": lambda a, b: a << b % 128,
    "OpShiftRightLogical": lambda a, b: a >> b % 128,
    "OpSelect": lambda condition, a, b: a if condition else b,
    "u_max": max,
    "u_min": min,
    "u_sub_sat": lambda a, b: max(a - b, 0),
    "popcount": int.bit_count,
}


class Machine:
    """Takes the text of `spirv-dis --raw-id`."""

    def __init__(self, listing: str) -> None:
        self.types: dict[str, Type] = {}
        self.type_of: dict[str, Type] = {}
        self.globals: dict[str, Value] = {}
        self.decorations: set[tuple[str, ...]] = set()
        self.functions: dict[str, dict[str, list[Inst]]] = {}
        self.objects = [bytearray()]
        self.entry = ""
        self.steps = 0
        blocks: dict[str, list[Inst]] = {}
        block: list[Inst] | None = None
        for words in (line.split() for line in listing.splitlines() if not line.startswith(";")):
            inst = Inst(words[0], words[2], words[3:]) if words[1:2] == ["="] else Inst("", words[0], words[1:])
            if inst.result and inst.words and inst.words[0] in self.types and not inst.op.startswith("OpType"):
                self.type_of[inst.result] = self.types[inst.words.pop(0)]
            if inst.op == "OpFunction":
                block = []
                blocks = self.functions[inst.result] = {"parameters": block}
            elif inst.op == "OpLabel":
                block = blocks[inst.result] = []
            elif block is not None:
                block.append(inst)
            else:
                self._declare(inst)

    def _declare(self, inst: Inst) -> None:
        if inst.op == "OpDecorate":
            self.decorations.add(tuple(inst.words))
        elif inst.op == "OpEntryPoint":
            self.entry = inst.words[1]
        elif inst.op == "OpTypeForwardPointer":
            self.types[inst.words[0]] = Type(8, 8, 64)
        elif inst.op.startswith("OpType"):
            self.types[inst.result] = self._make_type(inst)
        elif inst.op == "OpConstantFunctionPointerINTEL":
            self.globals[inst.result] = FIRST_FUNCTION + int(inst.words[0][1:])
        elif inst.op == "OpSpecConstantOp":
            self.globals[inst.result] = self._evaluate(
                Inst(inst.result, "Op" + inst.words[0], inst.words[1:]), self.globals
            )
        elif inst.result in self.type_of:
            self.globals[inst.result] = self._evaluate(inst, self.globals)

    def _make_type(self, inst: Inst) -> Type:
        if inst.op in ("OpTypeInt", "OpTypeBool", "OpTypeFloat"):
            bits = int(inst.words[0]) if inst.words else 1
            return Type((bits + 7) // 8, 1 << ((bits - 1) // 8).bit_length(), bits, is_float=inst.op == "OpTypeFloat")
        if inst.op == "OpTypePointer":
            return Type(8, 8, 64, pointee=inst.words[1])
        if inst.op in ("OpTypeArray", "OpTypeVector"):
            part = self.types[inst.words[0]]
            count = self.globals[inst.words[1]] if inst.op == "OpTypeArray" else int(inst.words[1])
            stride = -(-part.size // part.alignment) * part.alignment
            alignment = part.alignment if inst.op == "OpTypeArray" else stride << (count - 1).bit_length()
            return Type(count * stride, alignment, 0, [part] * count, [i * stride for i in range(count)], stride)
        whole = Type(0, 1, parts=[self.types[word] for word in inst.words])
        for part in whole.parts:
            alignment = 1 if (inst.result, "CPacked") in self.decorations else part.alignment
            whole.offsets.append(-(-whole.size // alignment) * alignment)
            whole.size, whole.alignment = whole.offsets[-1] + part.size, max(whole.alignment, alignment)
        whole.size = -(-whole.size // whole.alignment) * whole.alignment
        return whole

    def allocate(self, contents: bytes | bytearray) -> int:
        self.objects.append(bytearray(contents))
        return (len(self.objects) - 1) << 32

    def bytes_at(self, pointer: int, size: int) -> memoryview:
        number, offset = divmod(pointer, 1 << 32)
        if number >= len(self.objects) or offset + size > len(self.objects[number]):
            raise UndefinedError("it accesses memory outside an object")
        return memoryview(self.objects[number])[offset : offset + size]

    def _access_chain(self, inst: Inst, values: dict[str, Value]) -> int:
        address: int = values[inst.words[0]]
        part = self.types[self.type_of[inst.words[0]].pointee]
        indices = [signed(values[word], self.type_of[word].bits) for word in inst.words[1:]]
        if "Ptr" in inst.op:
            address += indices.pop(0) * -(-part.size // part.alignment) * part.alignment
        for index in indices:
            if not part.parts or not (part.stride or index < len(part.parts)):
                raise UndefinedError("an access chain leaves its type")
            address += index * part.stride if part.stride else part.offsets[index]
            part = part.parts[0 if part.stride else index]
        return address % (1 << 64)

    def _arithmetic(self, op: str, result: Type, operands: list[str], values: dict[str, Value]) -> Value:
        def lane(bits: int, *numbers: int) -> int:
            if op in OPERATIONS:
                return OPERATIONS[op](*numbers) % (1 << bits)
            widths = [self.type_of[word].bits or self.type_of[word].parts[0].bits for word in operands]
            if op in SIGNED_OPERATIONS:
                return SIGNED_OPERATIONS[op](*map(signed, numbers, widths)) % (1 << bits)
            if (computed := float_operations.compute(op, bits, numbers, widths)) is None:
                raise UnsupportedError(op)
            return computed

        if result.bits:
            return lane(result.bits, *(values[word] for word in operands))
        return list(map(lane, (part.bits for part in result.parts), *(values[word] for word in operands)))

    def _evaluate(self, inst: Inst, values: dict[str, Value]) -> Value:
        op, words, result = inst.op, inst.words, self.type_of[inst.result]
        match op:
            case "OpConstant" if result.is_float:
                return float_operations.parse(words[0], result.bits)
            case "OpConstant":
                return int(words[0]) % (1 << result.bits)
            case "OpConstantTrue":
                return 1
            case "OpConstantFalse" | "OpConstantNull" | "OpUndef":
                return result.decode(bytes(result.size))
            case "OpConstantComposite" | "OpSpecConstantComposite" | "OpCompositeConstruct":
                return [values[word] for word in words]
            case "OpVariable":
                held = self.types[result.pointee]
                if words[1:] and self.type_of[words[1]].size != held.size:
                    raise UndefinedError("an initializer does not fit its variable")
                filling = b"\0" if words[0] == "CrossWorkgroup" else b"\xcd"
                return self.allocate(held.encode(values[words[1]]) if words[1:] else filling * held.size)
            case "OpLoad":
                return result.decode(bytes(self.bytes_at(values[words[0]], result.size)))
            case "OpBitcast":
                return result.decode(self.type_of[words[0]].encode(values[words[0]]))
            case "OpVectorShuffle":
                lanes = [*values[words[0]], *values[words[1]]]
                return [lanes[int(word) % len(lanes)] for word in words[2:]]
            case "OpSelect" if self.type_of[words[0]].bits:
                return values[words[1 if values[words[0]] else 2]]
            case "OpCompositeExtract" if len(words) == 2:
                return values[words[0]][int(words[1])]
            case "OpCompositeInsert" if len(words) == 3:
                return [values[words[0]] if i == int(words[2]) else each for i, each in enumerate(values[words[1]])]
            case "OpIAddCarry" | "OpUMulExtended":
                combine = operator.add if op == "OpIAddCarry" else operator.mul
                return list(divmod(combine(values[words[0]], values[words[1]]), 1 << result.parts[0].bits))[::-1]
            case "OpExtInst":
                return self._arithmetic(words[1], result, words[2:], values)
        return (
            self._access_chain(inst, values)
            if op.endswith("AccessChain")
            else self._arithmetic(op, result, words, values)
        )

    def _execute(self, inst: Inst, values: dict[str, Value]) -> None:
        words = inst.words
        if inst.result:
            values[inst.result] = self._evaluate(inst, values)
        elif inst.op == "OpStore":
            data = self.type_of[words[1]].encode(values[words[1]])
            self.bytes_at(values[words[0]], len(data))[:] = data
        elif inst.op in ("OpCopyMemorySized", "OpCopyMemory"):
            size = values[words[2]] if "Sized" in inst.op else self.types[self.type_of[words[0]].pointee].size
            self.bytes_at(values[words[0]], size)[:] = bytes(self.bytes_at(values[words[1]], size))
        elif not inst.op.startswith("OpLifetime") and not inst.op.endswith("Merge"):
            raise UnsupportedError(inst.op)

    def _successor(self, branch: Inst, values: dict[str, Value]) -> str:
        words = branch.words
        if branch.op == "OpBranch":
            return words[0]
        if branch.op == "OpBranchConditional":
            return words[1 if values[words[0]] else 2]
        if branch.op == "OpSwitch":
            modulus = 1 << self.type_of[words[0]].bits
            cases = {int(number) % modulus: label for number, label in zip(words[2::2], words[3::2], strict=True)}
            return cases.get(values[words[0]], words[1])
        raise UndefinedError(f"it reaches {branch.op}")

    def _callee(self, call: Inst, values: dict[str, Value]) -> str:
        function = call.words[0] if call.op == "OpFunctionCall" else f"%{values[call.words[0]] - FIRST_FUNCTION}"
        if function not in self.functions:
            raise UndefinedError("it calls what is no function")
        return function

    def call(self, function: str, arguments: list[Value], own_globals: dict[str, Value]) -> Step:
        """Yields at each barrier."""
        blocks = self.functions[function]
        values = dict(own_globals)
        for parameter, argument in zip(blocks["parameters"], arguments, strict=True):
            values[parameter.result] = argument
            if (parameter.result, "FuncParamAttr", "ByVal") in self.decorations:
                size = self.types[self.type_of[parameter.result].pointee].size
                values[parameter.result] = self.allocate(bytes(self.bytes_at(argument, size)))
        previous, label = "", list(blocks)[1]
        while True:
            *code, last = (inst for inst in blocks[label] if inst.op != "OpFunctionEnd")
            self.steps += len(code) + 1
            if self.steps > STEP_LIMIT:
                raise UndefinedError("it does not end")
            phis = [inst for inst in code if inst.op == "OpPhi"]
            values |= {phi.result: values[phi.words[phi.words.index(previous) - 1]] for phi in phis}
            for inst in code:
                if inst.op == "OpControlBarrier":
                    yield
                elif inst.op in ("OpFunctionCall", "OpFunctionPointerCallINTEL"):
                    passed = [values[word] for word in inst.words[1:]]
                    values[inst.result] = yield from self.call(self._callee(inst, values), passed, own_globals)
                elif inst.op != "OpPhi":
                    self._execute(inst, values)
            if last.op.startswith("OpReturn"):
                return values[last.words[0]] if last.words else None
            previous, label = label, self._successor(last, values)

    def run_group(self, arguments: list[Value], first_id: int, size: int) -> None:
        running = []
        for lane in range(size):
            own_globals = dict(self.globals)
            for variable in self.globals:
                for name, number in (("GlobalInvocationId", first_id + lane), ("LocalInvocationId", lane)):
                    if (variable, "BuiltIn", name) in self.decorations:
                        own_globals[variable] = self.allocate(number.to_bytes(24, "little"))
            running.append(self.call(self.entry, arguments, own_globals))
        while running := [each for each in running if next(each, each) is None]:
            pass

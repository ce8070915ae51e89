"""Seeded random programs that are both C and OpenCL C, and well defined under -fno-strict-aliasing.

Each statement has lines of its own and every variable is initialized where it is declared, so a program stays well
defined when statements are deleted. The reducer relies on that.
"""

from __future__ import annotations

import random
from collections.abc import Callable
from dataclasses import dataclass

from c_expressions import Expressions, Place, as_integer
from c_floats import FLOAT_PRELUDE
from c_types import (
    FLOATS,
    SCALARS,
    UINT,
    Array,
    FunctionPointer,
    Pointer,
    Record,
    Scalar,
    Type,
    Universe,
    declare,
    holds_pointer,
)

# run_kernel.cc has the same numbers.
GROUP_SIZE = 4
WORK_ITEMS = 8

UNALIGNED = "".join(
    f"typedef struct PACKED {{ {each.name} value; }} Unaligned_{each.name};\n" for each in [*SCALARS, *FLOATS]
)
PRELUDE = f"""\
#ifdef __OPENCL_C_VERSION__
#pragma OPENCL FP_CONTRACT OFF
#define KERNEL kernel __attribute__((reqd_work_group_size({GROUP_SIZE}, 1, 1)))
#define PRIVATE private
#define GLOBAL global
#define LOCAL local
#define CONSTANT constant
#define SHARED local
#else
#include "native.h"
#endif
#define GENERIC
#define PACKED __attribute__((packed))
#define MIX(value) hash = (hash ^ (uint)(value) ^ (uint)((ulong)(value) >> 32) * 31) * 0x01000193U + 1
typedef signed char schar;
{UNALIGNED}{FLOAT_PRELUDE}"""


@dataclass(frozen=True)
class Program:
    text: str
    standard: str
    # What spvlegal needs for it.
    flags: tuple[str, ...] = ()


@dataclass(frozen=True)
class Helper:
    name: str
    parameters: tuple[Type, ...]
    result: Type | None
    # It stores pointers in its caller's memory. Only the kernel calls it, as only there all objects live equally long.
    leaks: bool


def indent(lines: list[str]) -> list[str]:
    return ["  " + line for line in lines]


def mix_all(text: str, whole: Type) -> list[str]:
    """Hashes every scalar of an object, and no padding."""
    if isinstance(whole, Scalar):
        return [f"MIX({as_integer(text, whole)});"]
    if isinstance(whole, Array):
        counter = f"k{text.count('[')}"
        body = " ".join(mix_all(f"{text}[{counter}]", whole.element))
        return [f"for (uint {counter} = 0; {counter} < {whole.length}; ++{counter}) {{ {body} }}"] if body else []
    if isinstance(whole, Pointer):
        return []
    if isinstance(whole, FunctionPointer):
        return [f"MIX({text} == {whole.targets[0]});"]
    members = whole.members[-1:] if whole.keyword == "union" else whole.members
    first = len(whole.members) - len(members)
    return [line for i, member in enumerate(members, first) for line in mix_all(f"{text}.m{i}", member)]


class Body(Expressions):
    """The statements of one function, which is the kernel if `helper` is None."""

    def __init__(self, universe: Universe, roots: list[Place], callees: list[Helper], helper: Helper | None) -> None:
        super().__init__(universe, roots)
        self.callees = callees
        self.helper = helper
        self.variables: list[Place] = []
        self.labels: list[str] = []
        self.loops = 0

    def add_variables(self, count: int) -> list[str]:
        lines = []
        for _ in range(count):
            declared = self.universe.pointer() if self.rng.random() < 0.35 else self.universe.data()
            place = Place(self.fresh("v"), declared)
            lines.append(f"{declare(declared, place.text)} = {self.initializer(declared, self.rng.random() < 0.2)};")
            self.roots.append(place)
            self.variables.append(place)
        return lines

    def block(self, depth: int, count: int = 0) -> list[str]:
        simple: list[Callable[[], list[str]]] = [self._assign, self._assign, self._copy, self._copy, self._observe]
        simple += [self._call, self._call, self._jump, self._compare_pointers, self.observe_floats]
        nesting = [self._if, self._loop, self._switch, self._walk, self._gotos]
        lines: list[str] = []
        for _ in range(count or self.rng.randint(1, 2)):
            if depth > 0 and self.rng.random() < 0.4:
                lines += self.rng.choice(nesting)(depth - 1)
            else:
                lines += (
                    self._linked_list() if self.rng.random() < 0.03 else self.rng.choice(simple)()
                ) or self._assign()
        return lines

    def _assign(self) -> list[str]:
        place = self.scalar_place(1, writable=True)
        assert place is not None
        operator = "=" if place.type in FLOATS else self.rng.choice(["=", "=", "^="])
        return [f"{place.text} {operator} {self.value(place.type, 2)};"]

    def _observe(self) -> list[str]:
        return [f"{{ ulong seen = {self.number(2)}; MIX(seen); }}"]

    def observe_floats(self) -> list[str]:
        if self.rng.random() < 0.15:
            return self.reals.compensated_sum()
        return [f"{{ ulong seen = {self.reals.bits(self.rng.choice(self.universe.floats), 2)}; MIX(seen); }}"]

    def _may_hold_anything(self, place: Place) -> bool:
        return not self.helper or not holds_pointer(place.type) or (place.own and place.direct)

    def _copy(self) -> list[str]:
        """Assigns a record or a pointer."""
        if self.helper and self.helper.leaks and self.rng.random() < 0.6:
            place = self.find(lambda p: isinstance(p.type, Pointer) and p.writable and not p.own, 1)
            source = place and isinstance(place.type, Pointer) and self.address(place.type, 1, outer=True)
            return [f"{place.text} = {source};"] if place and source else []
        place = self.find(
            lambda p: not isinstance(p.type, Scalar | Array) and p.writable and self._may_hold_anything(p), 1
        )
        return [f"{place.text} = {self.value(place.type, 1)};"] if place else []

    def _compare_pointers(self) -> list[str]:
        place = self.find(lambda p: isinstance(p.type, Pointer), 0)
        return [f"MIX({place.text} == ({declare(place.type)}){self.value(place.type, 0)});"] if place else []

    def _call(self) -> list[str]:
        callees = [each for each in self.callees if not (each.leaks and self.helper)]
        return self.call(self.rng.choice(callees)) if callees else []

    def call(self, callee: Helper, last_arguments: str = "&hash") -> list[str]:
        arguments = [self.value(each, 1) for each in callee.parameters]
        call = f"{callee.name}({', '.join([*arguments, last_arguments])})"
        if not callee.result:
            return [f"{call};"]
        place = self.find(lambda p: p.type == callee.result and p.writable and self._may_hold_anything(p), 1)
        result = Place("result", callee.result)
        if isinstance(callee.result, Pointer):
            result = Place("result[0]", callee.result.target)
        use = f"{place.text} = result;" if place else " ".join(mix_all(result.text, result.type))
        return [f"{{ {declare(callee.result, 'result')} = {call}; {use} }}"]

    def exit(self) -> str:
        result = self.helper.result if self.helper else None
        if isinstance(result, Pointer):
            return f"{{ *caller_hash = hash; return {self.address(result, 1, outer=True)}; }}"
        return f"{{ *caller_hash = hash; return{' ' + self.value(result, 1) if result else ''}; }}"

    def _jump(self) -> list[str]:
        jumps = ["break;", "continue;"] if self.loops else []
        jumps += [f"if (fuel > 0) {{ --fuel; goto {label}; }}" for label in self.labels]
        jumps += [self.exit()] if self.helper else []
        return [f"if {self.condition()} {self.rng.choice(jumps)}"] if jumps else []

    def _if(self, depth: int) -> list[str]:
        otherwise = ["} else {", *indent(self.block(depth))] if self.rng.random() < 0.5 else []
        return [f"if {self.condition()} {{", *indent(self.block(depth)), *otherwise, "}"]

    def _loop_over(self, header: str, root: Place, depth: int, first: tuple[str, ...] = ()) -> list[str]:
        self.roots.append(root)
        self.loops += 1
        lines = [header + " {", *indent([*first, *self.block(depth)]), "}"]
        self.loops -= 1
        self.roots.pop()
        return lines

    def _loop(self, depth: int) -> list[str]:
        counter = Place(self.fresh("i"), self.rng.choice(SCALARS), writable=False)
        header = f"for ({declare(counter.type, counter.text)} = 0; {counter.text} < 1 + (int)({self.index(3, 1)}); "
        return self._loop_over(f"{header}++{counter.text})", counter, depth)

    def _walk(self, depth: int) -> list[str]:
        array = self.find(lambda p: isinstance(p.type, Array) and p.addressable and p.writable, 1)
        if not array or not isinstance(array.type, Array):
            return []
        name, pointer = self.fresh("p"), Pointer(array.type.element, array.space)
        start = f"{declare(pointer, name + '_first')} = {array.text};"
        end = f"{name}_first + {array.type.length}"
        header = self.rng.choice(
            [
                f"for ({declare(pointer, name)} = {name}_first; {name} {self.rng.choice(['!=', '<'])} {end}; ++{name})",
                f"for ({declare(pointer, name)} = {end}; {name} > {name}_first && (--{name}, 1);)",
            ]
        )
        element = Place(f"{name}[0]", pointer.target, array.space, own=array.own, direct=False)
        return ["{", *indent([start, *self._loop_over(header, element, depth, (f"MIX({name} - {name}_first);",))]), "}"]

    def _switch(self, depth: int) -> list[str]:
        # Optimizers narrow a selector of two low bits to an odd width, on which the LLVM translator often gives up.
        scalar = self.rng.choice(SCALARS)
        high = 2 if self.rng.random() < 0.1 else 1 << (8 * scalar.size - 1)
        lines = [f"switch (({scalar.name})(({self.number(1)} ^ hash * 0x100000001UL) & {high + 1:#x}UL)) {{"]
        cases = [f"case ({scalar.name}){value:#x}UL" for value in (0, 1, high, high + 1)]
        for label in self.rng.sample([*cases, "default"], self.rng.randint(2, 3)):
            lines += [f"{label}:;", *indent(self.block(depth, 1) + ["break;"] * (self.rng.random() < 0.6))]
        return [*lines, "}"]

    def _gotos(self, depth: int) -> list[str]:
        """Jumps between the parts of a sequence, which often make it irreducible."""
        labels = [self.fresh("part") for _ in range(self.rng.randint(2, 3))]
        self.labels += labels
        lines = []
        for label in labels:
            jump = f"if ({self.condition(0)} && fuel > 0) {{ --fuel; goto {self.rng.choice(labels)}; }}"
            lines += [jump, f"{label}:;", *self.block(depth, 1)]
        del self.labels[-len(labels) :]
        return [*lines, f"if ({self.condition(0)} && fuel > 0) {{ --fuel; goto {labels[0]}; }}"]

    def _linked_list(self) -> list[str]:
        nodes = ", ".join(f"{{0, (uint){self.number(0)}}}" for _ in range(3))
        link = "{ nodes[n].next = head; head = nodes + n; }"
        return [
            "{",
            f"  struct Node {{ PRIVATE struct Node* next; uint value; }} nodes[3] = {{{nodes}}};",
            "  PRIVATE struct Node* head = 0;",
            f"  for (uint n = 0; n < 3; ++n) if ({self.number(0)} >> n & 1) {link}",
            "  for (; head; head = head->next) MIX(head->value);",
            "}",
        ]

    def mix_variables(self) -> list[str]:
        return [line for place in self.variables for line in mix_all(place.text, place.type)]


def choose_signature(universe: Universe) -> tuple[tuple[Type, ...], Type | None]:
    """The parameters, and the result."""
    rng = universe.rng
    # With the first two, there is always something for a global or local pointer to point to.
    parameters: list[Type] = [Pointer(universe.memory, "GLOBAL"), Pointer(universe.memory, "LOCAL")]
    parameters += [rng.choice([universe.pointer(), rng.choice(universe.pool)]) for _ in range(rng.randint(1, 3))]
    # A record may be returned only if it cannot point to a variable of the helper.
    results = [each for each in [*parameters, *universe.pool] if isinstance(each, Pointer) or not holds_pointer(each)]
    return tuple(parameters), rng.choice([None, *results])


def parameter_places(parameters: tuple[Type, ...]) -> list[Place]:
    return [
        Place(f"a{i}", each, writable=False, own=False) if isinstance(each, Pointer) else Place(f"a{i}", each)
        for i, each in enumerate(parameters)
    ]


def prototype(helper: Helper, last_parameters: str) -> str:
    listed = [declare(place.type, place.text) for place in parameter_places(helper.parameters)]
    head = declare(helper.result, helper.name) if helper.result else f"void {helper.name}"
    return f"{head}({', '.join([*listed, last_parameters])})"


def make_helper(universe: Universe, table: Place, callees: list[Helper]) -> tuple[Helper, list[str]]:
    rng = universe.rng
    helper = Helper(f"f{len(callees)}", *choose_signature(universe), rng.random() < 0.4)
    body = Body(universe, [*parameter_places(helper.parameters), table], callees, helper)
    lines = body.add_variables(rng.randint(0, 2)) + body.block(2, rng.randint(2, 3)) + body.mix_variables()
    lines.append(body.exit())
    attribute = "__attribute__((noinline)) " * (rng.random() < 0.6)
    start = ["uint hash = *caller_hash, fuel = 3;", *body.declarations]
    head = f"{attribute}static {prototype(helper, 'PRIVATE uint* caller_hash')} {{"
    return helper, [head, *indent(start + lines), "}"]


def kernel_places(memory: Record) -> list[Place]:
    shares = [
        Place("a[id]", memory, "GLOBAL"),
        Place("b[id]", memory, "GLOBAL"),
        Place("shared[lane]", memory, "LOCAL"),
    ]
    return shares + [Place(name, UINT, writable=False, addressable=False) for name in ("id", "argument")]


def make_kernel(body: Body) -> list[str]:
    rng, memory = body.rng, body.universe.memory
    shares = [place for place in body.roots if place.writable]
    lines = body.add_variables(rng.randint(2, 4))
    for helper in body.callees:
        lines += body.block(2, rng.randint(1, 2)) + body.call(helper)
        if rng.random() < 0.4:
            neighbour = mix_all(f"shared[(lane + {rng.randint(1, 3)}) % {GROUP_SIZE}].m0", memory.members[0])
            lines.append(f"barrier(CLK_LOCAL_MEM_FENCE); {neighbour[0]} barrier(CLK_LOCAL_MEM_FENCE);")
    lines += body.observe_floats() + body.observe_floats()
    lines += body.mix_variables() + [line for share in shares for line in mix_all(share.text, share.type)]
    # Neighbouring work-items share the words that these go to.
    narrow = rng.choice(["uchar", "ushort"])
    lines += ["out[id] = hash;", f"((GLOBAL {narrow}*)(out + {WORK_ITEMS}))[id] = {body.number(1)};"]
    start = [
        f"SHARED {memory.name} shared[{GROUP_SIZE}];",
        "uint id = get_global_id(0), lane = get_local_id(0), hash = 0, fuel = 4; shared[lane] = b[id];",
        *body.declarations,
    ]
    head = f"KERNEL void test(GLOBAL uint* out, GLOBAL {memory.name}* a, GLOBAL {memory.name}* b, uint argument) {{"
    return [head, *indent(start + lines), "}"]


def generate(seed: int) -> Program:
    rng = random.Random(seed)
    universe = Universe(rng, generic=rng.random() < 0.35)
    entry = rng.choice([each for each in universe.pool if not holds_pointer(each)])
    table = Place("table", Array(entry, 2), "CONSTANT", writable=False, own=False)
    contents = Expressions(universe, []).initializer(table.type, constant=True)
    lines = [*universe.definitions(), f"CONSTANT {declare(table.type, table.text)} = {contents};"]
    helpers: list[Helper] = []
    for _ in range(rng.randint(1, 3)):
        helper, text = make_helper(universe, table, list(helpers))
        helpers.append(helper)
        lines += text
    lines += make_kernel(Body(universe, [*kernel_places(universe.memory), table], helpers, None))
    return Program(PRELUDE + "\n".join(lines) + "\n", "CL2.0" if universe.generic else "CL1.2")

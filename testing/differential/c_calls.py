"""Seeded random programs with function pointers, recursion and program-scope variables.

Functions come in families of one signature. Each call spends one level of `depth` and one of the `calls_left` that the
kernel grants, so a program ends whatever its pointers lead to.
"""

from __future__ import annotations

import random

from c_expressions import Expressions, Place
from c_program import (
    PRELUDE,
    WORK_ITEMS,
    Body,
    Helper,
    Program,
    choose_signature,
    indent,
    kernel_places,
    make_kernel,
    parameter_places,
    prototype,
)
from c_types import Array, FunctionPointer, Pointer, Type, Universe, declare, define, holds_pointer, nested

FUNCTION_POINTERS = """\
#ifdef __OPENCL_C_VERSION__
#pragma OPENCL EXTENSION __cl_clang_function_pointers : enable
#endif
"""
LAST_PARAMETERS = "PRIVATE uint* caller_hash, uint depth, PRIVATE uint* calls_left"
# The most activations at one time. Programs reach it, so a frame too few shows.
DEPTH = 4
CALLS = 12


def member_of(family: FunctionPointer, name: str) -> Helper:
    return Helper(name, family.parameters, family.result, leaks=False)


class CallingBody(Body):
    """A function that calls members of `families`, by name or through a pointer."""

    def __init__(
        self, universe: Universe, roots: list[Place], families: list[FunctionPointer], helper: Helper | None
    ) -> None:
        super().__init__(universe, roots, [member_of(each, each.name) for each in families], helper)
        self.families = {each.name: each for each in families}

    def block(self, depth: int, count: int = 0) -> list[str]:
        return super().block(min(depth, 1), min(count, 1))

    def _call(self) -> list[str]:
        """Seldom, since a driver inlines the whole cycle of functions for each call from the kernel."""
        return super()._call() if self.helper or self.rng.random() < 0.2 else []

    def call(self, callee: Helper, last_arguments: str = "&hash") -> list[str]:
        family = self.families[callee.name]
        target = self.rng.choice(family.targets) if self.rng.random() < 0.35 else self.value(family, 1)
        if not self.helper:
            call = super().call(member_of(family, target), f"{last_arguments}, {DEPTH - 1}, &calls_left")
            return [f"{{ uint calls_left = {CALLS}; {call[0]} }}"]
        call = super().call(member_of(family, target), f"{last_arguments}, depth - 1, calls_left")
        return [f"if (depth > 0 && *calls_left > 0) {{ --*calls_left; {call[0]} }}"]


def make_function(
    universe: Universe, helper: Helper, statics: list[Place], callees: list[FunctionPointer]
) -> list[str]:
    rng = universe.rng
    body = CallingBody(universe, [*parameter_places(helper.parameters), *statics], callees, helper)
    lines = body.add_variables(rng.randint(1, 2)) + body.block(1, 1)
    if callees:
        lines += body.call(rng.choice(body.callees)) + body.block(0, 1)
    lines += [*body.mix_variables(), body.exit()]
    attribute = "__attribute__((noinline)) " * (rng.random() < 0.4)
    start = ["uint hash = *caller_hash, fuel = 3;", *body.declarations]
    return [f"{attribute}static {prototype(helper, LAST_PARAMETERS)} {{", *indent(start + lines), "}"]


def make_family(universe: Universe, number: int) -> tuple[FunctionPointer, list[str]]:
    """Its parameters and its result may hold pointers to the families before it."""
    targets = tuple(f"f{number}_{i}" for i in range(universe.rng.randint(1, 2) if number else 2))
    family = FunctionPointer(f"F{number}", *choose_signature(universe), targets)
    lines = [f"typedef {prototype(member_of(family, f'(*{family.name})'), LAST_PARAMETERS)};"]
    lines += [f"static {prototype(member_of(family, name), LAST_PARAMETERS)};" for name in targets]
    return family, [*lines, define(universe.admit(family))]


def make_statics(universe: Universe, families: list[FunctionPointer]) -> tuple[list[Place], list[str]]:
    """Tables, and variables of which each work-item has one element."""
    rng, constants = universe.rng, Expressions(universe, [])
    plain = [each for each in universe.pool if not holds_pointer(each)]
    places, lines = [], []
    for number, entry in enumerate([rng.choice(families), rng.choice(plain)]):
        table = Place(f"table{number}", Array(entry, 3), rng.choice(["CONSTANT", "GLOBAL"]), writable=False, own=False)
        contents = constants.initializer(table.type, constant=True)
        lines.append(f"{table.space} {declare(table.type, table.text)} = {contents};")
        places.append(table)
    elements: list[Type] = [universe.memory, rng.choice(plain)]
    for number, element in enumerate(elements):
        whole = Array(element, WORK_ITEMS)
        may_be_zero = not any(isinstance(each, FunctionPointer) for each in nested(element))
        contents = "" if may_be_zero and rng.random() < 0.3 else f" = {constants.initializer(whole, constant=True)}"
        lines.append(f"{'static ' * (rng.random() < 0.5)}GLOBAL {declare(whole, f'g{number}')}{contents};")
        places.append(Place(f"g{number}[get_global_id(0)]", element, "GLOBAL", own=False))
    if rng.random() < 0.2:
        addresses = ", ".join(f"&g0[{i}]" for i in range(WORK_ITEMS))
        lines.append(f"GLOBAL {universe.memory.name}* GLOBAL cursors[{WORK_ITEMS}] = {{{addresses}}};")
        cursor = Pointer(universe.memory, "GLOBAL")
        places.append(Place("cursors[get_global_id(0)]", cursor, "GLOBAL", writable=False, own=False))
    return places, lines


def generate_calls(seed: int) -> Program:
    rng = random.Random(seed)
    universe = Universe(rng, generic=rng.random() < 0.35)
    lines, families = universe.definitions(), []
    for number in range(2):
        family, text = make_family(universe, number)
        families.append(family)
        lines += text
    statics, text = make_statics(universe, families)
    lines += text
    is_recursive = rng.random() < 0.75
    for number, family in enumerate(families):
        callees = rng.choice([families, families[: number + 1], [family]]) if is_recursive else families[:number]
        for name in family.targets:
            lines += make_function(universe, member_of(family, name), statics, callees)
    lines += make_kernel(CallingBody(universe, [*kernel_places(universe.memory), *statics], families, None))
    addressing = ("--addressing", "physical") if rng.random() < 0.4 else ()
    text_of_program = PRELUDE + FUNCTION_POINTERS + "\n".join(lines) + "\n"
    return Program(text_of_program, "CL2.0", ("--max-recursion", str(DEPTH), *addressing))

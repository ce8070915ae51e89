"""The types of generated programs, and a random set of them for one program."""

from __future__ import annotations

import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Scalar:
    name: str
    size: int


@dataclass(frozen=True)
class Array:
    element: Type
    length: int


@dataclass(frozen=True)
class Pointer:
    """Never null. At least `reach` objects lie where it points."""

    target: Type
    space: str
    reach: int = 1


@dataclass(frozen=True)
class Record:
    """A struct or a union, whose members are called m0, m1 and so on."""

    name: str
    members: tuple[Type, ...]
    keyword: str = "struct"
    packed: bool = False


@dataclass(frozen=True)
class FunctionPointer:
    """A typedef. It always points to one of `targets`."""

    name: str
    parameters: tuple[Type, ...]
    result: Type | None
    targets: tuple[str, ...]


Type = Scalar | Array | Pointer | Record | FunctionPointer

UNSIGNED = {size: Scalar(name, size) for name, size in (("uchar", 1), ("ushort", 2), ("uint", 4), ("ulong", 8))}
SIGNED = {size: Scalar(name, size) for name, size in (("schar", 1), ("short", 2), ("int", 4), ("long", 8))}
SCALARS = [*UNSIGNED.values(), *SIGNED.values()]
UINT = UNSIGNED[4]
FLOAT, DOUBLE = FLOATS = Scalar("float", 4), Scalar("double", 8)


def parts(whole: Type) -> tuple[Type, ...]:
    if isinstance(whole, Array):
        return (whole.element,)
    return whole.members if isinstance(whole, Record) else ()


def nested(whole: Type) -> Iterator[Type]:
    """The type, and all in it whose address may be taken."""
    yield whole
    if not (isinstance(whole, Record) and whole.packed):
        for part in parts(whole):
            yield from nested(part)


def holds_pointer(whole: Type) -> bool:
    return any(isinstance(each, Pointer) for each in nested(whole))


def plain_size(whole: Type) -> int:
    """The size of a type of which every byte has a defined value, else 0."""
    if isinstance(whole, Scalar):
        return whole.size
    if isinstance(whole, Array):
        return whole.length * plain_size(whole.element)
    if isinstance(whole, Record) and whole.keyword == "union":
        return plain_size(whole.members[0])
    return sum(map(plain_size, whole.members)) if isinstance(whole, Record) and whole.packed else 0


def alignment(whole: Type) -> int:
    """Of a type that has a plain_size."""
    if isinstance(whole, Scalar):
        return whole.size
    return 1 if isinstance(whole, Record) and whole.packed else max(map(alignment, parts(whole)))


def declare(declared: Type, name: str = "") -> str:
    """Pointers never point to arrays, so no declarator needs parentheses."""
    if isinstance(declared, Array):
        return declare(declared.element, f"{name}[{declared.length}]")
    if isinstance(declared, Pointer):
        if isinstance(declared.target, Pointer):
            return declare(declared.target, f"{declared.space} *{name}")
        return f"{declared.space} {declare(declared.target, '*' + name)}"
    return f"{declared.name} {name}".rstrip()


def define(record: Record) -> str:
    members = " ".join(f"{declare(member, f'm{i}')};" for i, member in enumerate(record.members))
    return f"typedef {record.keyword} {'PACKED ' * record.packed}{{ {members} }} {record.name};"


class Universe:
    """The records of one program. `memory` is the type of each work-item's share of global and local memory."""

    def __init__(self, rng: random.Random, generic: bool) -> None:
        self.rng = rng
        self.generic = generic
        self.records: list[Record] = []
        self.floats = list(FLOATS[: rng.randint(1, 2)])
        self.scalars = SCALARS + self.floats
        self.pool: list[Type] = [*rng.sample(SCALARS, 3), rng.choice(self.floats), self._union()]
        if rng.random() < 0.4:
            self.pool.append(self._record(rng.choices(self.scalars, k=rng.randint(2, 4)), packed=True))
        self.pool.append(self._record([self.data() for _ in range(rng.randint(2, 3))]))
        self.memory = self._record([Array(rng.choice(self.scalars), rng.randint(2, 5)), self.data(), self.data()])
        for _ in range(rng.randint(1, 2)):
            last: list[Type] = [self.pointer(), Array(self.pointer(), 2), UINT]
            members = [self.pointer(), self.data(), rng.choice(last)]
            rng.shuffle(members)
            self.pool.append(self._record(members))

    def _record(self, members: Sequence[Type], keyword: str = "struct", packed: bool = False) -> Record:
        self.records.append(Record(f"T{len(self.records)}", tuple(members), keyword, packed))
        return self.records[-1]

    def _union(self) -> Record:
        """All members have one size and no padding, so any can be read whichever was written."""
        size = self.rng.choice([4, 8, 8, 16])
        fitting = self.rng.sample([each for each in self.scalars if each.size <= size], 3)
        return self._record(
            [each if each.size == size else Array(each, size // each.size) for each in fitting], "union"
        )

    def data(self) -> Type:
        element = self.rng.choice(self.pool)
        is_small = isinstance(element, Scalar)
        return Array(element, self.rng.randint(2, 5 if is_small else 2)) if self.rng.random() < 0.3 else element

    def pointer(self) -> Pointer:
        space = self.rng.choice(["PRIVATE", "PRIVATE", "GLOBAL", "LOCAL", *["GENERIC"] * 4 * self.generic])
        in_memory = space in ("GLOBAL", "LOCAL") or (space == "GENERIC" and self.rng.random() < 0.7)
        target = self.rng.choice(list(nested(self.memory))) if in_memory else self.data()
        if isinstance(target, Array):
            return Pointer(target.element, space, self.rng.randint(1, target.length))
        if not in_memory and self.rng.random() < 0.15:
            target = self.pointer()
        return Pointer(target, space)

    def admit(self, function: FunctionPointer) -> Record:
        """From now on variables may hold such a pointer. Returns a new struct that has one."""
        holders: list[Type] = [function, Array(function, 2)]
        members = [self.rng.choice(holders), self.data()]
        self.rng.shuffle(members)
        self.pool += [function, self._record(members)]
        return self.records[-1]

    def definitions(self) -> list[str]:
        return [define(record) for record in self.records]

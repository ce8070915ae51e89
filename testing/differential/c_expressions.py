"""Random expressions. None has a side effect or undefined behaviour, whatever the values in memory."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace

from c_floats import Reals
from c_types import (
    FLOATS,
    SCALARS,
    SIGNED,
    UNSIGNED,
    Array,
    FunctionPointer,
    Pointer,
    Record,
    Scalar,
    Type,
    Universe,
    alignment,
    declare,
    parts,
    plain_size,
)


@dataclass(frozen=True)
class Place:
    """An lvalue."""

    text: str
    type: Type
    space: str = "PRIVATE"
    writable: bool = True
    addressable: bool = True
    # It may be, or may point to, a variable of the current function.
    own: bool = True
    # It is reached through no pointer.
    direct: bool = True


Wanted = Callable[[Place], bool]


def as_integer(text: str, scalar: Type) -> str:
    """A float in memory may have any bits, so it is read as they are."""
    return f"as_{UNSIGNED[plain_size(scalar)].name}({text})" if scalar in FLOATS else text


class Expressions:
    """Makes expressions over `roots`. Variables that it has to add go to `declarations`."""

    def __init__(self, universe: Universe, roots: list[Place]) -> None:
        self.universe = universe
        self.rng = universe.rng
        self.reals = Reals(self.rng, universe.floats, self.number, self._variable)
        self.roots = list(roots)
        self.first_roots = list(roots)
        self.declarations: list[str] = []
        self.names = 0

    def fresh(self, prefix: str) -> str:
        self.names += 1
        return f"{prefix}{self.names}"

    def _steps(self, place: Place, index: Callable[[int], str]) -> list[Place]:
        whole = place.type
        if isinstance(whole, Array):
            return [replace(place, text=f"{place.text}[{index(whole.length)}]", type=whole.element)]
        if isinstance(whole, Pointer):
            text = f"{place.text}[{index(whole.reach)}]"
            return [Place(text, whole.target, whole.space, own=place.own, direct=False)]
        addressable = place.addressable and not (isinstance(whole, Record) and whole.packed)
        return [
            replace(place, text=f"{place.text}.m{i}", type=member, addressable=addressable)
            for i, member in enumerate(parts(whole))
        ]

    def find(self, wanted: Wanted, depth: int) -> Place | None:
        """A random place that `wanted` accepts. Its indices are left as `<length>` until it is chosen."""

        def search(place: Place) -> Place | None:
            options = [place, *self._steps(place, lambda length: f"<{length}>")]
            self.rng.shuffle(options)
            for option in options:
                if found := ((option if wanted(option) else None) if option is place else search(option)):
                    return found
            return None

        for root in self.rng.sample(self.roots, len(self.roots)):
            if found := search(root):
                first, *rest = found.text.split("[<")
                indexed = (f"[{self.index(int(each.split('>')[0]), depth)}{each.split('>', 1)[1]}" for each in rest)
                return replace(found, text=first + "".join(indexed))
        return None

    def index(self, length: int, depth: int) -> str:
        if length == 1 or depth <= 0 or self.rng.random() < 0.4:
            return str(self.rng.randrange(length))
        return f"(uint){self.number(depth - 1)} % {length}"

    def _view(self, place: Place, depth: int) -> Place:
        """Some of the bytes of `place`, as a scalar of another type."""
        size = plain_size(place.type)
        scalar = self.rng.choice([each for each in self.universe.scalars if each.size <= size])
        if scalar.size <= alignment(place.type):
            text = f"(({place.space} {scalar.name}*)&{place.text})[{self.index(size // scalar.size, depth)}]"
            return replace(place, text=text, type=scalar)
        address = f"({place.space} uchar*)&{place.text} + {self.index(size - scalar.size + 1, depth)}"
        text = f"(({place.space} Unaligned_{scalar.name}*)({address}))->value"
        return replace(place, text=text, type=scalar, addressable=False)

    def scalar_place(self, depth: int, writable: bool = False) -> Place | None:
        if self.rng.random() < 0.25:
            place = self.find(lambda p: p.addressable and p.writable >= writable and plain_size(p.type) > 1, depth)
            if place:
                return self._view(place, depth)
        return self.find(lambda p: isinstance(p.type, Scalar) and p.writable >= writable, depth)

    def _variable(self, scalar: Scalar) -> str | None:
        place = self.find(lambda p: p.type == scalar, 0)
        return place.text if place else None

    def literal(self) -> str:
        width = self.rng.choice([3, 8, 16, 32, 64])
        value = self.rng.choice([self.rng.getrandbits(width)] * 3 + [(1 << width) - 1, 1 << (width - 1)])
        return f"{value:#x}{'UL' if width == 64 else 'U'}"

    def number(self, depth: int) -> str:
        """An operand of some integer type, which needs no parentheses after a cast."""
        if depth <= 0 or self.rng.random() < 0.35:
            place = self.scalar_place(depth) if self.rng.random() < 0.85 else None
            return as_integer(place.text, place.type) if place else self.literal()
        if self.rng.random() < 0.12:
            return self.reals.as_integer(depth - 1)
        size = self.rng.choice([4, 4, 8])
        unsigned, signed = f"({UNSIGNED[size].name})", f"({SIGNED[size].name})"
        either = self.rng.choice([unsigned, signed])
        a, b = self.number(depth - 1), self.number(depth - 1)
        pick = self.rng.choice
        text = pick(
            [
                *[f"{unsigned}{a} {pick('+-*^&|')} {unsigned}{b}"] * 4,
                f"{unsigned}{a} << ({b} & {8 * size - 1})",
                f"{either}{a} >> ({b} & {8 * size - 1})",
                f"{unsigned}{a} {pick('/%')} ({unsigned}{b} | 1)",
                f"{signed}{a} {pick('/%')} {pick('+-')}({signed}({b} & 63) + 2)",
                f"{either}{a} {pick(['<', '>=', '=='])} {either}{b}",
                f"{either}{a} < {either}{self.literal()} ? {either}{b} : ~{either}{a}",
            ]
        )
        return f"({pick(SCALARS).name})({text})" if self.rng.random() < 0.4 else f"({text})"

    def condition(self, depth: int = 1) -> str:
        if self.rng.random() < 0.1:
            return self.reals.test(depth)
        test = self.rng.choice([f"(({self.number(depth)} & {1 << self.rng.randrange(4)}) != 0)"] * 2 + [""])
        test = test or f"((short){self.number(depth)} < (schar){self.number(0)})"
        return f"({test} {self.rng.choice(['&&', '||'])} {self.condition(0)})" if self.rng.random() < 0.2 else test

    def address(self, wanted: Pointer, depth: int, outer: bool = False) -> str | None:
        """With `outer`, it outlives the current function."""

        def fits(place: Place) -> bool:
            if outer and place.own:
                return False
            if place.type == wanted:
                return True
            in_space = place.space == wanted.space or (wanted.space == "GENERIC" and place.space != "CONSTANT")
            if not (in_space and place.addressable and place.writable):
                return False
            if isinstance(place.type, Array):
                return place.type.element == wanted.target and place.type.length >= wanted.reach
            return place.type == wanted.target and wanted.reach == 1

        place = self.find(fits, depth)
        if not place:
            return None
        text, cast = f"&{place.text}", f"({declare(wanted)})"
        if place.type == wanted:
            text = place.text
        elif isinstance(place.type, Array):
            text = f"({place.text} + {self.index(place.type.length - wanted.reach + 1, depth)})"
        choice = self.rng.random()
        if choice < 0.3 and depth > 0:
            return f"({self.condition(0)} ? {cast}{text} : {cast}{self.address(wanted, depth - 1, outer)})"
        if choice > 0.95:
            return f"{cast}(ulong){cast}{text}"
        return f"{cast}({wanted.space} void*){text}" if choice > 0.85 else text

    def value(self, wanted: Type, depth: int) -> str:
        """Of any type but an array. If there is nothing to point to or to copy, a variable is added for it."""
        if isinstance(wanted, Scalar):
            return self.reals.storable(wanted, depth) if wanted in FLOATS else f"({wanted.name}){self.number(depth)}"
        if isinstance(wanted, Pointer):
            if text := self.address(wanted, depth):
                return text
            return self._spare(Array(wanted.target, wanted.reach))
        if isinstance(wanted, FunctionPointer):
            return self._function(wanted, depth)
        place = self.find(lambda p: p.type == wanted, depth)
        return place.text if place else self._spare(wanted)

    def _function(self, wanted: FunctionPointer, depth: int) -> str:
        choice = self.rng.random()
        if choice < 0.3 and depth > 0:
            return f"({self.condition(0)} ? {self._function(wanted, 0)} : {self._function(wanted, 0)})"
        place = self.find(lambda p: p.type == wanted, depth + 1) if choice < 0.85 else None
        return place.text if place else self.rng.choice(wanted.targets)

    def _spare(self, wanted: Type) -> str:
        # Its declaration comes first in the function, so it can name only what the function starts with.
        roots, self.roots = self.roots, self.first_roots
        name = self.fresh("spare")
        initializer = self.initializer(wanted)
        self.declarations.append(f"{declare(wanted, name)} = {initializer};")
        self.roots = roots
        return name

    def initializer(self, wanted: Type, constant: bool = False) -> str:
        if isinstance(wanted, Pointer):
            return self.value(wanted, 1)
        if isinstance(wanted, FunctionPointer):
            return self.rng.choice(wanted.targets) if constant else self.value(wanted, 1)
        if isinstance(wanted, Scalar):
            is_literal = constant or self.rng.random() < 0.6
            if wanted in FLOATS:
                return self.reals.literal(wanted).text if is_literal else self.reals.storable(wanted, 0)
            return f"({wanted.name}){self.literal() if is_literal else self.number(0)}"
        if isinstance(wanted, Array):
            members = [wanted.element] * wanted.length
        else:
            members = list(wanted.members[:1] if wanted.keyword == "union" else wanted.members)
        return "{" + ", ".join(self.initializer(member, constant) for member in members) + "}"

"""Relaxed modules of a given size in instructions, as lines of assembly."""

import random
from collections.abc import Callable

BUFFERS = 2
CONSTANTS = 16


def module(functions: list[str], debug: list[str] | None = None, decorations: list[str] | None = None) -> list[str]:
    """A compute shader with buffers of words, in rust-gpu's manner: no pointer type has a storage class."""
    buffers = [f"%buffer{i}" for i in range(BUFFERS)]
    return [
        "OpCapability Shader",
        "OpCapability Linkage",
        "OpMemoryModel Logical GLSL450",
        'OpEntryPoint GLCompute %main "main"',
        "OpExecutionMode %main LocalSize 1 1 1",
        *(debug or []),
        "OpDecorate %words ArrayStride 4",
        *(f"OpDecorate {name} DescriptorSet 0" for name in buffers),
        *(f"OpDecorate {name} Binding {i}" for i, name in enumerate(buffers)),
        *(decorations or []),
        "%void = OpTypeVoid",
        "%bool = OpTypeBool",
        "%u32 = OpTypeInt 32 0",
        "%float = OpTypeFloat 32",
        "%words = OpTypeRuntimeArray %u32",
        "%p_words = OpTypePointer Generic %words",
        "%p_u32 = OpTypePointer Generic %u32",
        "%p_f32 = OpTypePointer Generic %float",
        "%fn_main = OpTypeFunction %void",
        "%fn_link = OpTypeFunction %void %p_u32",
        *(f"%c{i} = OpConstant %u32 {i}" for i in range(CONSTANTS)),
        *(f"{name} = OpVariable %p_words StorageBuffer" for name in buffers),
        *functions,
    ]


def main_function(body: list[str]) -> list[str]:
    """In `body`, %first0 and %first1 point to the first words of the buffers."""
    return [
        "%main = OpFunction %void None %fn_main",
        "%start = OpLabel",
        *(f"%first{i} = OpAccessChain %p_u32 %buffer{i} %c0" for i in range(BUFFERS)),
        *body,
        "OpReturn",
        "OpFunctionEnd",
    ]


def bump(name: str, pointer: str, rng: random.Random) -> list[str]:
    """Adds to a word. %NAME_test is a condition on it."""
    return [
        f"%{name}_old = OpLoad %u32 {pointer}",
        f"%{name}_new = OpIAdd %u32 %{name}_old %c{rng.randrange(1, CONSTANTS)}",
        f"OpStore {pointer} %{name}_new",
        f"%{name}_test = OpULessThan %bool %{name}_new %c{rng.randrange(CONSTANTS)}",
    ]


def graph(rng: random.Random, size: int, other_target: Callable[[int, int], int]) -> list[str]:
    """Each block goes on to the next or to `other_target(block, count)`."""
    count = size // 6
    body = ["OpBranch %b0"]
    for i in range(count):
        branch = f"OpBranchConditional %b{i}_test %b{other_target(i, count)} %b{i + 1}"
        body += [f"%b{i} = OpLabel", *bump(f"b{i}", "%first0", rng), branch]
    return module(main_function([*body, f"%b{count} = OpLabel"]))


def unstructured(rng: random.Random, size: int) -> list[str]:
    """One function of overlapping forward jumps."""
    return graph(rng, size, lambda block, count: min(count, block + rng.randrange(2, 6)))


def irreducible(rng: random.Random, size: int) -> list[str]:
    """One function whose blocks jump anywhere."""
    return graph(rng, size, lambda _, count: rng.randrange(count))


def link(name: str, body: list[str]) -> list[str]:
    """A function whose parameter is %NAME_p."""
    head = [f"%{name} = OpFunction %void None %fn_link", f"%{name}_p = OpFunctionParameter %p_u32"]
    return [*head, f"%{name}_start = OpLabel", *body, "OpReturn", "OpFunctionEnd"]


def call_diamonds(rng: random.Random, size: int) -> list[str]:
    """Each function calls the next twice, with a pointer and with the one after it."""
    depth = size // 12
    functions = link(f"f{depth}", bump(f"f{depth}", f"%f{depth}_p", rng))
    for i in range(depth):
        calls = [
            f"%f{i}_q = OpPtrAccessChain %p_u32 %f{i}_p %c1",
            f"%f{i}_left = OpFunctionCall %void %f{i + 1} %f{i}_p",
            f"%f{i}_right = OpFunctionCall %void %f{i + 1} %f{i}_q",
        ]
        functions += link(f"f{i}", [*bump(f"f{i}", f"%f{i}_p", rng), *calls])
    return module([*functions, *main_function(["%called = OpFunctionCall %void %f0 %first0"])])


def pointer_phis(rng: random.Random, size: int) -> list[str]:
    """One pointer that is cast, moved and merged with pointers into either buffer, again and again."""
    body = ["%p0 = OpCopyObject %p_u32 %first0"]
    block = "%start"
    for i in range(size // 12):
        source = f"%first{rng.randrange(BUFFERS)}" if i % 8 == 0 else f"%p{i}"
        body += [
            *bump(f"p{i}", f"%p{i}", rng),
            f"OpBranchConditional %p{i}_test %move{i} %join{i}",
            f"%move{i} = OpLabel",
            f"%cast{i} = OpBitcast %p_f32 {source}",
            f"%moved{i} = OpPtrAccessChain %p_f32 %cast{i} %c{rng.randrange(1, CONSTANTS)}",
            f"%back{i} = OpBitcast %p_u32 %moved{i}",
            f"OpBranch %join{i}",
            f"%join{i} = OpLabel",
            f"%p{i + 1} = OpPhi %p_u32 %p{i} {block} %back{i} %move{i}",
        ]
        block = f"%join{i}"
    return module(main_function(body))


def debug_info(rng: random.Random, size: int) -> list[str]:
    """Small functions in which each value has a name and each instruction a line."""
    functions: list[str] = []
    debug = ['%file = OpString "shader.rs"']
    calls = []
    for i in range(size // 18):
        body = [each for inst in bump(f"f{i}", f"%f{i}_p", rng) for each in (f"OpLine %file {i + 1} {len(inst)}", inst)]
        functions += link(f"f{i}", body)
        debug += [f'OpName %f{i}{part} "name{i}{part}"' for part in ("", "_p", "_old", "_new")]
        calls.append(f"%call{i} = OpFunctionCall %void %f{i} %first0")
    return module([*functions, *main_function(calls)], debug)


def dead_library(rng: random.Random, size: int) -> list[str]:
    """Exported functions, of which one in a hundred is called, through an import."""
    functions: list[str] = []
    decorations = []
    calls = []
    for i in range(size // 10):
        functions += link(f"f{i}", bump(f"f{i}", f"%f{i}_p", rng))
        decorations.append(f'OpDecorate %f{i} LinkageAttributes "library{i}" Export')
        if i % 100 == 0:
            functions += [f"%import{i} = OpFunction %void None %fn_link", "OpFunctionEnd"]
            decorations.append(f'OpDecorate %import{i} LinkageAttributes "library{i}" Import')
            calls.append(f"%call{i} = OpFunctionCall %void %import{i} %first0")
    return module([*functions, *main_function(calls)], decorations=decorations)


SHAPES: dict[str, Callable[[random.Random, int], list[str]]] = {
    shape.__name__: shape
    for shape in (unstructured, irreducible, call_diamonds, pointer_phis, debug_info, dead_library)
}

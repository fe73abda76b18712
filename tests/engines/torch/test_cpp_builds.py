"""Macros, conditions and headers: one import serves every build of a C++ source."""

import itertools
import random
import re
from pathlib import Path

import pytest
from helpers import program, run, write

REGISTRATION = """
    #pragma once
    #define _CONCAT(A, B) A##B
    #define CONCAT(A, B) _CONCAT(A, B)
    #define TORCH_LIBRARY_EXPAND(NAME, MODULE) TORCH_LIBRARY(NAME, MODULE)
    """
NAMESPACES = """
    #include "core/registration.h"
    TORCH_LIBRARY_EXPAND(TORCH_EXTENSION_NAME, ops) { ops.def("f() -> ()"); }
    TORCH_LIBRARY_EXPAND(CONCAT(TORCH_EXTENSION_NAME, _cache), c) { c.def("g() -> ()"); }
    """


def block(*lines):
    return "\n".join(["TORCH_LIBRARY(lab, m) {", *lines, "}"])


def names(imported):
    assert imported.status == 0, imported.said
    return " ".join(op["name"] for op in imported.ops.values())


def test_a_namespace_that_is_a_macro(import_cpp):
    write(Path("include/core/registration.h"), REGISTRATION)
    for flags in (
        "-D TORCH_EXTENSION_NAME=_C -I include",
        "-DTORCH_EXTENSION_NAME=_C -Iinclude",
    ):
        assert list(import_cpp(NAMESPACES, *flags.split()).ops) == [
            "_C::f",
            "_C_cache::g",
        ]

    status, ops, said = import_cpp(NAMESPACES, "-Iinclude")
    assert (status, ops, said.count("error:")) == (2, {}, 1)
    assert "ops.cpp:2:22: error" in said and "give -D TORCH_EXTENSION_NAME=NAME" in said

    status, _, said = import_cpp(NAMESPACES, "-DTORCH_EXTENSION_NAME=_C")
    assert status == 2 and "the namespace CONCAT(_C,_cache) needs a macro" in said
    assert "may need -I: core/registration.h" in said


def test_a_namespace_in_capitals(import_cpp):
    source = 'TORCH_LIBRARY(%s, m) { m.def("f() -> ()"); }'
    assert list(import_cpp(source % "BLAS").ops) == ["BLAS::f"]
    assert "or -U MY_OPS if it is no macro" in import_cpp(source % "MY_OPS").said
    assert list(import_cpp(source % "MY_OPS", "-UMY_OPS").ops) == ["MY_OPS::f"]
    assert list(import_cpp(source % "NS", "-DNS=MY_OPS").ops) == ["MY_OPS::f"]


def test_macros_that_hold_defs(import_cpp):
    imported = import_cpp(
        r"""
        #define TORCH_LIBRARY(ns, m) void init_##ns(torch::Library& m)
        #define SIZES(DIM) "int[" #DIM "] size"
        #define DEFS(DIM) \
          m.def("na" #DIM "d_forward(" SIZES(DIM) ") -> ()"); \
          m.def("na" #DIM "d_backward(Tensor x) -> ()");
        #define EACH(X) X(1) X(2)
        #define DEF(name, ...) m.def(#name "(" #__VA_ARGS__ ") -> ()")
        #define OPEN(ns) TORCH_LIBRARY(ns, m) {
        #define SELF SELF
        OPEN(lab)
          EACH(DEFS)
          DEF(listed,
              Tensor a,
        #ifdef EXTRA
              Tensor extra,
        #endif
              int b);
          SELF;
        }
        """,
        "-UEXTRA",
    )
    assert imported.said == "" and imported.orders() == {
        "lab::listed": "(a, b)",
        **{f"lab::na{n}d_backward": "(x)" for n in (1, 2)},
        **{f"lab::na{n}d_forward": "(size)" for n in (1, 2)},
    }


@pytest.mark.parametrize(
    ("condition", "wanted"),
    [
        ("#if 0", "no"),
        ("#if ON", "yes"),
        ("#if OFF", "no"),
        ("#ifndef ON", "no"),
        ("#ifdef OPEN", "no yes"),
        ("#if VERSION >= 12 && !defined(OFF)", "yes"),
        ("#if OPEN >= 12", "no yes"),
        ("#if defined(OPEN) && defined OFF", "no"),
        ("#if !(OPEN > 1 || (VERSION > 1))", "no"),
        ("#if (OPEN) || (OFF)", "no yes"),
        ("#if (OPEN || ON) == 0", "no yes"),
        ("#if __has_include(<cuda.h>)", "no yes"),
        ("#if 1 / 0", "no yes"),
        ("#if", "no yes"),
        ("#if 0\n#elif ON", "yes"),
        ("#ifdef OPEN\n#elif ON", "yes"),
        ("#define LOCAL 2\n#if LOCAL == 2", "yes"),
        ("#undef ON\n#ifdef ON", "no"),
        ("#ifdef OPEN\n#define LOCAL\n#endif\n#ifdef LOCAL", "no yes"),
        ("#ifndef OPEN\n#define OPEN 0\n#endif\n#if OPEN", "no yes"),
    ],
)
def test_a_branch_is_skipped_only_if_the_flags_rule_it_out(
    import_cpp, condition, wanted
):
    source = block(
        condition, 'm.def("yes() -> ()");', "#else", 'm.def("no() -> ()");', "#endif"
    )
    assert names(import_cpp(source, "-DON", "-DVERSION=12", "-UOFF")) == wanted


def test_of_two_schemas_the_first_wins(import_cpp):
    source = """
        TORCH_LIBRARY(lab, m) {
        #ifdef CUDA
          m.def("named(Tensor(a!) a) -> ()");
          m.def("typed(int a) -> ()");
        #else
          m.def("named(Tensor! b) -> ()");
          m.def("typed(float b) -> ()");
        #endif
          m.def("split(Tensor x"
        #ifdef CUDA
                ", int stream"
        #else
                ", int threads, int chunk"
        #endif
                ") -> ()");
        }
        """
    imported = import_cpp(source)
    assert [*imported.orders().values()] == ["(a)", "(x, stream)", "(a)"]
    typed, split = imported.said.splitlines()
    assert re.match(r"ops.cpp:7:3: warning: lab::typed .* than at ops.cpp:4:3", typed)
    assert split.startswith("ops.cpp:9:3: warning: lab::split has several schemas")
    imported = import_cpp(source, "-UCUDA")
    assert [*imported.orders().values()] == ["(b)", "(x, threads, chunk)", "(b)"]
    assert imported.said == ""


def test_branches_may_open_blocks_and_define_macros_differently(import_cpp):
    imported = import_cpp("""
        #ifdef ROCM
        #define NS rocm
        #define OWN m.def("hip() -> ()");
        #else
        #define NS cuda
        #define OWN m.def("ptx() -> ()");
        #endif
        #if STABLE
        STABLE_TORCH_LIBRARY(NS, m) {
        #else
        TORCH_LIBRARY(NS, m) {
        #endif
          OWN
          m.def("both() -> ()");
        #if !defined(ROCM)
          m.def("only() -> ()");
        #endif
        }
        PYBIND11_MODULE(ext, m) { m.def("bound", &bound); }
        """)
    wanted = "cuda::both cuda::only cuda::ptx rocm::both rocm::hip"
    assert (" ".join(imported.ops), imported.said) == (wanted, "")


def test_a_list_of_ops_that_is_expanded_twice(import_cpp):
    lines = ["#define OPS X(a) X(b)"]
    for suffix in ("", "_out"):
        lines += [f'#define X(n) m.def(#n "{suffix}() -> ()");', "OPS", "#undef X"]
    assert names(import_cpp(block(*lines))) == "a a_out b b_out"


def test_a_schema_with_too_many_variants(import_cpp):
    parts = [f'#if A{n}\n", int a{n}"\n#endif' for n in range(40)]
    source = block('m.def("f(int x"', *parts, '") -> ()");', 'm.def("g() -> ()");')
    imported = import_cpp(source)
    assert names(imported) == "f g" and len(imported.ops["lab::f"]["attrs"]) == 41
    assert "ops.cpp:2:1: warning: builds differ here in too many ways" in imported.said


def random_lines(draw, numbers, depth=0):
    """Defs, macros that name ops, and conditions on the flags and on those macros."""
    for _ in range(draw.randrange(1, 4)):
        kind, number = draw.randrange(5 if depth < 3 else 3), next(numbers)
        if kind == 0:
            yield f'm.def("f{number}() -> ()");'
        elif kind == 1:
            yield f'm.def("g{number}_" SUFFIX "() -> ()");'
        elif kind == 2:
            yield f'#undef SUFFIX\n#define SUFFIX "s{number}"\n#undef D\n#define D {number % 2}'
        else:
            a, b = draw.choices("ABCD", k=2)
            tests = [f"defined({a})", f"!{a}", f"{a} && !{b}", f"{a} || defined {b}"]
            yield draw.choice([f"#ifndef {a}", *(f"#if {test}" for test in tests)])
            for head in ("", *[f"#elif {b}", "#else"][draw.randrange(3) :]):
                yield head
                yield from random_lines(draw, numbers, depth + 1)
            yield "#endif"


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(4))
def test_against_a_real_preprocessor(import_cpp, seed):
    """With every flag given, the ops are the build's. With none, no build's are missed."""
    draw, numbers = random.Random(seed), itertools.count()
    lines = [line for _ in range(8) for line in random_lines(draw, numbers)]
    source = block('#define SUFFIX "s"', 'm.def("f() -> ()");', *lines)
    of_all_builds = set(names(import_cpp(source)).split())
    for signs in itertools.product("DU", repeat=3):
        flags = ["-UD", *(f"-{sign}{name}" for sign, name in zip(signs, "ABC"))]
        text = run(program("g++"), "-E", "-P", *flags, "ops.cpp").replace('" "', "")
        wanted = set(re.findall(r'def\("(\w+)', text))
        assert set(names(import_cpp(source, *flags)).split()) == wanted <= of_all_builds


def test_headers_are_found_as_a_compiler_finds_them(import_cpp):
    for path in (
        "near.inc",
        "a/near.inc",
        "a/far.inc",
        "b/far.inc",
        "far.inc",
        "b/named.inc",
    ):
        write(Path(path), f'm.def("{re.sub("[/.]", "_", path)}() -> ()");')
    write(Path("a/sub/outer.h"), '#include "../../b/inner.h"')
    write(Path("b/inner.h"), 'm.def("inner(wrong x) -> ()");')
    source = block(
        '#include "near.inc"',
        "#include <far.inc>",
        '#define NAMED "named.inc"',
        "#include NAMED",
        '#include "sub/outer.h"',
        '#include "a"',
    )
    imported = import_cpp(source, "-Ia", "-Ib", "-Iabsent")
    assert names(imported) == "a_far_inc b_named_inc near_inc"
    assert "b/inner.h:1:14: warning: left out lab::inner" in imported.said
    assert "warning: -I absent is not a folder" in imported.said


def test_pytorchs_own_headers_are_not_read(import_cpp):
    write(Path("include/ATen/ATen.h"), "")
    write(Path("include/torch/library.h"), "#endif")
    source = "#include <torch/library.h>\n" + block('m.def("f() -> ()");')
    assert names(import_cpp(source, "-Iinclude")) == "f"


@pytest.mark.parametrize(
    "guard", ["#pragma once\n%s", "// Licence\n#ifndef A_H\n#define A_H\n%s\n#endif"]
)
def test_a_guard_ends_a_cycle_and_leaves_macros_certain(import_cpp, guard):
    write(Path("a.h"), guard % '#include "a.h"\n#define ON 1')
    lines = "#ifdef X", '#include "a.h"', "#endif", '#include "a.h"', "#if ON"
    source = block(
        *lines, 'm.def("yes() -> ()");', "#else", 'm.def("no() -> ()");', "#endif"
    )
    assert names(import_cpp(source)) == "yes"


def test_a_header_that_only_gives_a_default_is_no_guard(import_cpp):
    write(Path("config.h"), "#ifndef FAST\n#define FAST 1\n#endif")
    source = block(
        '#include "config.h"', "#if !FAST", 'm.def("slow() -> ()");', "#endif"
    )
    assert names(import_cpp(source)) == "slow"


def doubling(body):
    lines = [f"#define M{n}(x) {body.replace('M', f'M{n + 1}')}" for n in range(60)]
    return "\n".join([*lines, "#define M60(x) #x", block("m.def(M0(a));")])


@pytest.mark.parametrize(
    ("source", "wanted"),
    [
        ('#include "ops.cpp"', "ops.cpp:1:2: error: ops.cpp is included without end"),
        ('#include "0.h"', "error: the includes and macros up to here expand to far"),
        (
            doubling("M(x) M(x)"),
            "ops.cpp:63:7: error: the macro M0 expands without end",
        ),
        (doubling("M(x##x)"), "the macro M0 expands without end"),
        (doubling("M(#x #x)"), "the macro M0 expands without end"),
        ("#if A\n" * 5000 + "#endif\n" * 5000, "are nested too deeply"),
    ],
    ids=["cycle", "includes", "calls", "pasting", "quoting", "nesting"],
)
def test_what_never_ends_gets_one_error(import_cpp, source, wanted):
    for n in range(40):
        write(Path(f"{n}.h"), f'#include "{n + 1}.h"\n' * 2)
    status, _, said = import_cpp(source)
    assert status == 2 and said.count("error:") == 1 and wanted in said


def test_a_macro_that_is_called_wrongly(import_cpp):
    lines = (
        '#define DEF(a) m.def(#a "() -> ()");',
        "DEF(f)",
        "DEF(g, h)",
        "DEF(i",
        "DEF(j)",
    )
    imported = import_cpp(block(*lines))
    assert "ops.cpp:4:1: warning: DEF cannot be expanded here" in imported.said
    assert "ops.cpp:5:1: warning: DEF cannot be expanded here" in imported.said
    assert "lab::f" in imported.ops


@pytest.mark.parametrize(
    ("flags", "wanted"),
    [
        (["-D=1"], "-D takes NAME or NAME=VALUE, not '1'"),
        (["-D", "A B"], "-D takes NAME or NAME=VALUE, not 'A B'"),
        (["-UA=1"], "-U takes the name of a macro"),
        (["-DA", "-UA"], "A is given to both -D and -U"),
    ],
)
def test_a_wrong_flag(import_cpp, flags, wanted):
    status, _, said = import_cpp(block('m.def("f() -> ()");'), *flags)
    assert status == 2 and wanted in said

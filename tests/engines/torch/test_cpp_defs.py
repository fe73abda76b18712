"""The ways in which C++ writes a def, and what is said of one that cannot be read."""

import codecs
from pathlib import Path

import pytest
from helpers import python, write

FORMS = r"""
#include <torch/library.h>
#include "absent.h"

const char quote = '"';
const long big = 1'000; const char *brace = "}";
const char *page = R"(
#if nothing
TORCH_LIBRARY(fake, m) { m.def("in_a_string() -> ()"); }
)";

TORCH_LIBRARY(lab, ops) {
  ops.def("adjacent(Tensor! out, "
          /* between */ "Tensor ? x, "  // and after
          "str mode=\"a\\\"b\") -> ()");
  ops.def(R"(
      raw(
          Tensor (a!) a,
          str mode="same"
      ) -> (Tensor[])
  )");
  ops.def(u8R"x(tagged(Tensor[](a!)? xs, int n, int n) -> ())x", {at::Tag::needs_exact_strides});
  ops.def(TORCH_SELECTIVE_SCHEMA("lab::selective(Tensor x) -> Tensor"));
  ops.def(torch::schema("analysed(Tensor x) -> Tensor", c10::AliasAnalysisKind::FROM_SCHEMA));
  ops.def("pointer(Tensor x) -> Tensor", &pointer<float, 1'024>); ops.def("beside() -> ()");
  ops.def("lambda_(Tensor x) -> Tensor", [](at::Tensor x) {
    if (x.dim()) { return x; }
    return x + '}';
  }).def("chained(int n) -> int")
    .impl("chained", &chained)
    .def("\x6c\141st(int n)\
 -> int");
  // ops.def("in_a_comment() -> ()");
  /* ops.def("in_a_block_comment() -> ()"); */
  // a comment that goes on \
  ops.def("in_a_long_comment() -> ()");
  ops.class_<Cache>("Cache")
      .def(torch::init())
      .def("method", &Cache::method);
  other.ops.def("of_another_object() -> ()");
  ops
      .def("use(__torch__.torch.classes.lab.Cache cache) -> ()");
}

TORCH_LIBRARY_IMPL(lab, CPU, ops) { ops.impl("raw", &raw); }
PYBIND11_MODULE(TORCH_EXTENSION_NAME, ops) { ops.def("bound", &bound, "Docs."); }
TORCH_LIBRARY_FRAGMENT(more, m)
{
  m.def("fragment() -> ()");
}
STABLE_TORCH_LIBRARY(more, m) { m.def("stable() -> ()"); }
STABLE_TORCH_LIBRARY_FRAGMENT(more, m) { m.def("stable_fragment() -> ()"); }
TORCH_LIBRARY_EXPAND(more, m) { m.def("expanded.out(Tensor x) -> ()"); }
"""
SCHEMAS = r"""
lab::adjacent(Tensor! out, Tensor? x, str mode="a\"b") -> ()
lab::raw(Tensor(a!) a, str mode="same") -> Tensor[]
lab::tagged(Tensor[](a!)? xs, int n, int n) -> ()
lab::selective(Tensor x) -> Tensor
lab::analysed(Tensor x) -> Tensor
lab::pointer(Tensor x) -> Tensor
lab::beside() -> ()
lab::lambda_(Tensor x) -> Tensor
lab::chained(int n) -> int
lab::last(int n) -> int
lab::use(__torch__.torch.classes.lab.Cache cache) -> ()
more::fragment() -> ()
more::stable() -> ()
more::stable_fragment() -> ()
more::expanded.out(Tensor x) -> ()
"""


def test_each_form_gives_what_its_schema_does_in_a_text_file(import_cpp, cli):
    status, ops, said = import_cpp(FORMS)
    assert (status, len(ops), said) == (0, 15, "")
    write(Path("ops.txt"), SCHEMAS)
    assert cli("import", "torch", "ops.txt", "-o", "opdefs", "--check").status == 0


@pytest.mark.parametrize(
    "data",
    [
        codecs.BOM_UTF8 + FORMS.encode(),
        FORMS.replace("\n", "\r\n").encode(),
        FORMS.replace("\n", "\r").encode(),
        FORMS.replace("\n", "\r\n").encode("utf-16"),
        f"// Jos\xe9\x85\n{FORMS}".encode("latin-1"),
        FORMS.replace("\n  ops", "\n\f\t\xa0ops").strip().encode(),
    ],
    ids=["bom", "crlf", "cr", "utf-16", "latin-1", "spaces"],
)
def test_a_file_as_people_save_it(import_cpp, data):
    assert import_cpp(data) == import_cpp(FORMS)


def test_bytes_that_are_lost_are_reported(import_cpp):
    source = """TORCH_LIBRARY(lab, m) {
      // By Jos\xe9.
      m.def("signed() -> ()");
      m.def("greet(str name='Jos\xe9') -> ()");
    }"""
    _, ops, said = import_cpp(source.encode("latin-1"))
    assert list(ops) == ["lab::signed"] and said.count("save it as UTF-8") == 2
    assert "ops.cpp:3:7: warning: the comment" in said
    assert "ops.cpp:4:33: warning: left out lab::greet" in said
    assert import_cpp(source).ops["lab::greet"]["attrs"][0]["default"] == "Jos\xe9"


def test_the_comment_right_above_is_the_description(import_cpp):
    _, ops, _ = import_cpp(r"""
        #define ONE(name) m.def(#name "() -> ()");
        #define TWO(name) ONE(name##_a) ONE(name##_b)
        #define OWN /* From the macro. */ \
          m.def("own() -> ()"); \
          /* Of the second. */ \
          m.def("own_second() -> ()");
        // Of the library.
        TORCH_LIBRARY(lab, m) { m.def("first() -> ()");
          // A heading

          // Two lines,
          //   one indented.
          m.def("lines() -> ()");  // Beside it.
          m.def("after() -> ()");
          /**
           * Doxygen's.
           *
           * More.
           */
          m.def("block() -> ()");
          // ----------
          /// Ruled.
          // clang-format off
          m.def("ruled() -> ()");
          // Of an old one.
          // m.def(
          //     "old() -> ()");
          m.def("new_() -> ()");
          // Of one.
          ONE(single)
          // Of several.
          TWO(pair)
          OWN
        }
        """)
    described = {
        op["name"]: op["description"] for op in ops.values() if "description" in op
    }
    assert len(ops) == 11 and described == {
        "lines": "Two lines,\n  one indented.",
        "block": "Doxygen's.\n\nMore.",
        "ruled": "Ruled.",
        "single": "Of one.",
        "own_second": "Of the second.",
    }


def test_a_def_that_cannot_be_read_costs_no_other(import_cpp):
    status, ops, said = import_cpp(r"""
        TORCH_LIBRARY(lab, m) {
          m.def("inferred", &inferred);
          m.def("typo(str s=\"\", "
                "Tensor x, double y) -> ()");
          m.def(R"(raw(Tensor x,
                       Tensr y) -> ())");
          m.def("short(Tensor x)");
          m.def(("built" + suffix + "() -> ()").c_str());
          m.def("partly(" COMMON_ARGUMENTS ") -> ()");
          m.def("other::stranger() -> ()");
          m.def("open(...) -> ()");
          register_more(m);
          m.def("unclosed() -> ()";
          m.def("good() -> ()");
        }
        """)
    assert (status, list(ops)) == (0, ["lab::good", "lab::unclosed"])
    wanted = [
        "2:3: warning: left out lab::inferred: its def has no schema",
        "4:20: warning: left out lab::typo: PyTorch cannot read this schema: unknown",
        "6:16: warning: left out lab::raw: PyTorch cannot read this schema: unknown",
        "7:25: warning: left out lab::short: PyTorch cannot read this schema: expected ->",
        "8:3: warning: left out a def: its schema is not made of string literals\n",
        "9:3: warning: left out a def: its schema is not made of string literals; if COMM",
        "10:3: warning: left out lab::stranger: PyTorch refuses a schema of other",
        "11:3: warning: left out lab::open: its schema does not list",
        "12:17: warning: m is passed to a function or an unknown macro",
    ]
    assert [line for line in wanted if f"ops.cpp:{line}" not in said] == []
    assert said.count("warning") == len(wanted)


def test_ops_that_are_not_asked_for_get_no_warning(import_cpp):
    source = """
        TORCH_LIBRARY(a, m) { m.def("f() -> ()"); m.def("g", &g); }
        TORCH_LIBRARY(b, m) { m.def("f() -> ()"); m.def("h", &h); }
        """
    _, ops, said = import_cpp(source, "--namespace=a")
    assert list(ops) == ["a::f"] and "a::g" in said and "b::h" not in said
    assert import_cpp(source, "--only=f").said == ""
    assert (
        "no op is in the namespace 'aten'"
        in import_cpp(source, "--namespace=aten").said
    )


@pytest.mark.parametrize(
    ("source", "wanted"),
    [
        ("", "there are no ops in ops.cpp"),
        ("\0\1\2 PK", "there are no ops in ops.cpp"),
        ('PYBIND11_MODULE(a, m) { m.def("f", &f); }', "there are no ops in ops.cpp"),
        ('#include "defs.h"', "were not found, and may need -I: defs.h"),
        ('TORCH_LIBRARY(a, m) { m.def("f", &f); }', "1:23: warning: left out a::f"),
        ("\n\n/* never closed", "ops.cpp:2:1: error: this comment never ends"),
        ('auto s = R"x(never)"', "ops.cpp:1:10: error: this raw string never ends"),
        ("#ifdef A", "ops.cpp:1:2: error: this #ifdef has no #endif"),
        ("#else", "ops.cpp:1:1: error: this #else has no #if"),
    ],
)
def test_a_source_with_no_op_gets_one_error(import_cpp, source, wanted):
    status, _, said = import_cpp(source)
    assert status == 2 and said.count("error:") == 1 and wanted in said


def test_a_file_that_is_cut_short(import_cpp):
    _, ops, said = import_cpp('TORCH_LIBRARY(a, m) {\n m.def("f() -> ()");\n m.def("g(')
    assert list(ops) == ["a::f"] and "1:1: warning: this block is never closed" in said


@pytest.mark.slow
def test_text_and_cpp_need_neither_pytorch_nor_another_process(tmp_path):
    write(tmp_path / "ops.txt", "lab::a() -> ()")
    for name in ("b.cu", "c.mm"):
        text = f'TORCH_LIBRARY_FRAGMENT(lab, m) {{ m.def("{name[0]}() -> ()"); }}'
        write(tmp_path / name, f'#import <Metal/Metal.h>\nauto s = @"text";\n{text}')
    script = """if True:
        import sys
        sys.modules["torch"] = None
        sys.addaudithook(lambda event, _: event == "subprocess.Popen" and sys.exit(3))
        from gen_ops.cli import main
        main("import torch ops.txt -o first".split())
        assert "pcpp" not in sys.modules
        main("import torch ops.txt b.cu c.mm -o all".split())
        """
    said = python("-c", script, cwd=tmp_path)
    assert said == "first: 1 op, 1 file written\nall: 3 ops, 1 file written\n"

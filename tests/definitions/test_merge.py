import inspect

from helpers import import_generated, recorded, write

BASE = """
ops:
  - name: A
    description: Uses `k`.
    attrs: [{name: k, type: string, default: a, allowed: [a, no, '1.10']}]
"""


def override(fields):
    return f"overrides: [{{name: A, {fields}}}]"


def test_order_is_by_path_then_by_file_name(tmp_path):
    write(tmp_path / "one/z_base.yaml", "module: ops" + BASE)
    write(tmp_path / "one/b.yaml", override("attrs: [{name: k, default: no}]"))
    write(
        tmp_path / "one/a.yaml",
        override("attrs: [{name: k, default: a, rename_to: j}]"),
    )
    write(
        tmp_path / "0.yaml", override("attrs: [{name: k, default: 1.10, rename_to: m}]")
    )
    first = import_generated(tmp_path / "one", tmp_path).ops.a
    assert recorded(first).attrs == {"k": "no"} and "Uses `j`." in first.__doc__
    last = import_generated([tmp_path / "one", tmp_path / "0.yaml"], tmp_path).ops.a
    assert recorded(last).attrs == {"k": "1.10"} and "Uses `m`." in last.__doc__


def test_prefix_and_suffix(build):
    ops = build(
        BASE + override("description_prefix: Before., description_suffix: After.")
    )
    assert "Before.\n\nUses `k`.\n\nAfter." in inspect.getdoc(ops.a)


def test_an_overridden_default_is_checked(refusal):
    assert "must be one of" in refusal(
        BASE + override("attrs: [{name: k, default: b}]")
    )


def test_domain_tells_namesakes_apart(build, refusal):
    two = "ops: [{name: A, domain: x}, {name: A, domain: y}]\n"
    assert "add 'domain'" in refusal(two + override("endpoints: [b]"))
    assert (
        recorded(build(two + override("domain: y, endpoints: [b]")).b).spec.key
        == "y::A"
    )

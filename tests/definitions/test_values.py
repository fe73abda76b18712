"""What a default that is written in YAML means for a union."""

import inspect

import pytest


@pytest.mark.parametrize(
    ("union", "written", "default"),
    [
        ("string | bool", "false", False),
        ("bool | string", "'false'", "false"),
        ("string | int", "1", 1),
        ("string | int", "'1'", "1"),
        ("string | float", "1e-5", 1e-5),
        ("float | int", "1", 1),
        ("string | none", "null", None),
        ("string | none", "'null'", "null"),
        ("list(string | bool)", "[true, 'true', word]", (True, "true", "word")),
        ("list(string) | list(int)", "[1, 2]", (1, 2)),
    ],
)
def test_only_quotes_make_text_of_another_members_value(build, union, written, default):
    attr = f"{{name: k, type: {union}, default: {written}}}"
    function = build(f"ops: [{{name: A, attrs: [{attr}]}}]").a
    assert repr(inspect.signature(function).parameters["k"].default) == repr(default)

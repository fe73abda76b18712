import pytest

from gen_ops.engines.tensorflow.doc_texts import summary_and_description

LONG = "Counts the marbles in each of the bags, without opening any"


@pytest.mark.parametrize(
    ("given", "wanted"),
    [
        (("Counts.", "then more."), ("Counts.", "then more.")),
        (("Adds", "z = x + y"), ("Adds", "z = x + y")),
        ((LONG, "More on that."), (LONG, "More on that.")),
        ((LONG, "bag.\n\nMore."), (f"{LONG} bag.", "More.")),
        (
            ("Counts. It needs a", "Bag\nof marbles."),
            ("Counts.", "It needs a Bag of marbles."),
        ),
        (
            (f"  {LONG}", "  bag.\n\n  Like:\n\n      f(x)"),
            (f"{LONG} bag.", "Like:\n\n    f(x)"),
        ),
        (
            (f"  {LONG}", "  bag.\n  Args:\n    x: It."),
            (f"{LONG} bag.", "Args:\n  x: It."),
        ),
        (("Counts.", "    f(x)\n    g(x)"), ("Counts.", "    f(x)\n    g(x)")),
    ],
)
def test_texts_as_tensorflow_cuts_them(given, wanted):
    assert summary_and_description(*given) == wanted

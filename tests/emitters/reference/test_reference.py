import html.parser
import json
import textwrap

import pytest
from helpers import ROOT, python, write

from gen_ops.languages.markdown import block

HOSTILE = [
    "<script>alert(1)</script> a | b &amp; `x | <i>` \\`<b>` `` ` <u> ``",
    "[a](javascript:alert(1)) ![b](https://example.com/c.png) [d](absent.md) x[i](y) [f](https://example.com/g_(h))",
    "```\n</pre><img src=x>\n````\n<img src=y>",
    "- item\n\n    <img src=z>\n\n  ~~~ <iframe>\n  <hr>",
    "text\n    <video>\n\n    <audio>\n# Heading\n---\n[e]: absent.md\n<!-- open",
    "`open <em>\nclosed` <s>{: onclick='x'}",
]
HARMLESS = {"a", "br", "code", "h1", "h2", "li", "p", "pre", "strong", "ul"}
TABLES = {"table", "tbody", "td", "th", "thead", "tr"}


class Page(html.parser.HTMLParser):
    def __init__(self, source):
        super().__init__()
        self.tags, self.links, self.text = [], [], ""
        self.feed(source)

    def handle_starttag(self, tag, attrs):
        self.tags.append(tag)
        self.links += [value for name, value in attrs if name == "href"]

    def handle_data(self, data):
        self.text += data


def build_site(folder):
    """With a theme that adds nothing, so that every tag comes from the page."""
    write(folder / "theme/main.html", "{{ page.content }}")
    settings = "site_name: Ops\ntheme: {name: null, custom_dir: theme}\nvalidation: {anchors: warn}"
    write(folder / "mkdocs.yml", settings)
    python("-m", "mkdocs", "build", "--strict", cwd=folder)
    return {
        p.parent.name: Page(p.read_text("utf-8"))
        for p in folder.glob("site/*/index.html")
    }


@pytest.mark.slow
def test_text_cannot_break_a_table_or_become_html(cli, tmp_path):
    ops = [
        {
            "name": f"Op{number}<x>",
            "summary": text,
            "description": text,
            "deprecated": text,
            "attrs": [
                {"name": "a", "type": "string", "default": text, "description": text}
            ],
        }
        for number, text in enumerate(HOSTILE)
    ]
    write(tmp_path / "index.yaml", json.dumps({"description": HOSTILE[0], "ops": ops}))
    assert cli("docs", "index.yaml", "-o", "docs").status == 0
    page = build_site(tmp_path)["index-ops"]
    index = Page((tmp_path / "site/index.html").read_text("utf-8"))
    assert {*page.tags, *index.tags} <= HARMLESS | TABLES
    assert set(page.links) == {"https://example.com/c.png", "https://example.com/g_(h)"}
    assert (page.tags.count("td"), index.tags.count("td")) == (
        4 * len(ops),
        2 * len(ops),
    )
    assert page.tags.count("h2") == len(ops)
    assert page.text.count("<script>alert(1)</script> a | b &amp; x | <i>") == 5


def test_check_and_orphans(cli, tmp_path):
    write(
        tmp_path / "ops.yaml",
        "ops: [{name: A, endpoints: [a, m.a]}, {name: B, visibility: hidden}]",
    )
    command = "docs", "ops.yaml", "-o", "docs"
    assert cli(*command, "--check").status == 1 and not (tmp_path / "docs").exists()
    assert cli(*command).out == "docs: 2 ops, 3 files written\n"
    mine = write(tmp_path / "docs/mine.md", "# Mine")
    write(tmp_path / "ops.yaml", "ops: [{name: A}]")
    assert "1 removed" in cli(*command).out and mine.exists()


@pytest.mark.slow
def test_the_bundled_reference_builds(cli, tmp_path):
    cli("docs", ROOT / "opdefs", "-o", "docs")
    pages = build_site(tmp_path)
    assert "../linalg/#matmul" in pages["math_ops"].links
    assert "Deprecated. Use reciprocal" in pages["math_ops"].text


@pytest.mark.slow
@pytest.mark.parametrize("engine", ["tensorflow", "onnx"])
def test_whole_catalogues_build(cli, tmp_path, imported, request, engine):
    pytest.importorskip(engine)
    arguments = []
    if engine == "tensorflow":
        corpus = request.getfixturevalue("corpus")
        arguments = [corpus / "ops-2.21.pbtxt", "--api-defs", corpus / "base_api"]
    assert cli("docs", imported(engine, *arguments), "-o", "docs").status == 0
    tags = {tag for page in build_site(tmp_path).values() for tag in page.tags}
    assert TABLES <= tags <= HARMLESS | TABLES | {"blockquote", "em", "hr", "ol"}


def test_ordinary_markdown_keeps_its_form(cli, tmp_path):
    text = "Steps:\n1. Take `a +\n   b`.\n2. Stop."
    write(
        tmp_path / "ops.yaml", json.dumps({"ops": [{"name": "A", "description": text}]})
    )
    cli("docs", "ops.yaml", "-o", "docs")
    assert (
        "Steps:\n\n1. Take `a + b`.\n2. Stop." in (tmp_path / "docs/ops.md").read_text()
    )


def test_indented_lines_keep_their_shape():
    drawing = "x = [[1, 2],\n     [3, 4]]"
    text = f"Take\n{textwrap.indent(drawing, '  ')}\nand go on,\n  as prose does."
    assert block(text) == f"Take\n\n```\n{drawing}\n```\n\nand go on,\nas prose does."

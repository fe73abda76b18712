"""The one object that stands for a kind of output, and what it is given."""

from __future__ import annotations

import hashlib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..diagnostics import Place, Problems, Source
from ..engines.engine import Engine, Option
from ..languages.python.formatting import DEFAULT_WIDTH, format_code

if TYPE_CHECKING:  # these are slow to import, and a run with nothing to do needs none
    from ..api import Api
    from ..model import Library, Op
    from .templates import Templates


ENGINE_MODULE, FAKES_MODULE, RUNTIME_COPY = "_engine", "_fakes", "gen_ops"


def default_api(request: Request) -> Api:
    """The functions as the engine and the options of the default style shape them."""
    from ..api import ApiOptions, build_api
    from ..api.new_values import with_new_values

    engine, option = request.engine, request.options.get
    node_names = option("node-names")
    reserved = [ENGINE_MODULE]
    if option("standalone"):
        reserved.append(RUNTIME_COPY)
    if engine.torch_tensors:
        reserved.append(FAKES_MODULE)
    options = ApiOptions(
        positional_attrs=bool(option("positional-attrs")),
        node_names=engine.node_names if node_names is None else node_names,
        flat=bool(option("flat")),
        runs_rules=engine.torch_tensors,
        reserved_modules=tuple(reserved),
        attr_annotations=engine.attr_annotations,
        no_output=engine.no_output,
        none_means_default=engine.none_means_default,
    )
    library = request.library
    if engine.copies_refs:
        library = replace(library, ops=tuple(map(with_new_values, library.ops)))
    return build_api(library, options, request.problems)


@dataclass(frozen=True, kw_only=True)
class Emitter:
    """One kind of output: definitions and options go in, and files come out."""

    emit: Callable[[Request], Mapping[str, str] | str] = field(repr=False)
    """Takes a `Request`. Gives the text of each file by its path, or of the one file."""
    language: str
    """Such as `python`, `cpp` or one of your own."""
    header: str
    """A comment that gen-ops puts first in each file, and by which it knows its own files.

    Word it unlike any other emitter's, so that two outputs can share a folder.
    """
    headers: Mapping[str, str] = field(default_factory=dict)
    """By suffix, the header of files whose comments have another form."""
    engines: Sequence[str] = ()
    """The values of `--backend` that it serves. By default it serves any, or none."""
    options: Sequence[Option] = ()
    """Its own flags and settings."""
    one_file: bool = False
    """Whether `-o` names one file. By default it names a folder."""
    templates: Path | None = None
    """The folder of its Jinja2 templates, which a user's `--templates` may extend."""
    api: Callable[[Request], Api] = field(default=default_api, repr=False)
    """Builds `Request.api`, which `diff`, `docs` and `show` describe too.

    By default, that holds the functions of the default style.
    """
    explain: Callable[[Request, Op], str] | None = field(default=None, repr=False)
    """Gives a text that `show` prints after an op's function. By default there is none."""
    suffixes: Sequence[str] = ()
    """Those of its files. gen-ops removes no file with another, even if it has the header."""
    marker: str | None = None
    """A file that it writes only at the top of its folder, so that outputs can be nested."""
    main_file: str | None = None
    """The file that stands for its folder in a depfile. By default, the first by name."""


@dataclass(kw_only=True)
class Request:
    """One run of an emitter: what to write, and where to report."""

    emitter: Emitter
    library: Library
    """The definitions with their overrides. `library.ops` has skipped ops too."""
    defined: Library
    """The definitions without their overrides."""
    engine: Engine
    """The engine that `--backend` names."""
    options: Mapping[str, Any]
    """By name; None, or an empty tuple, for one that was not given."""
    output: Path
    """The folder or file that `-o` names. gen-ops writes it, and an emitter must not."""
    places: Mapping[str, Place] = field(default_factory=dict)
    """Where the settings give each option, by its name."""
    problems: Problems = field(default_factory=Problems)
    """The errors and warnings so far. `build_api` takes it."""
    custom_templates: Mapping[str, Source] = field(default_factory=dict)
    formatter_settings: Mapping[str, Any] = field(default_factory=dict)
    last_results: Mapping[str, str] = field(default_factory=dict)
    results: dict[str, str] = field(default_factory=dict)

    @cached_property
    def api(self) -> Api:
        """The functions that callers see. Reading it raises every error found so far."""
        api = self.emitter.api(self)
        self.problems.raise_errors()
        return api

    def warn(self, message: str, place: Place | None = None) -> None:
        """Reports something that is left out. `op.place("KEY")` gives the place of a key."""
        self.problems.warn(place, message)

    def error(self, message: str, place: Place | None = None) -> None:
        """Reports bad input. The emitter may go on, but nothing will be written.

        For a place in an imported op, gen-ops adds the override that leaves that op out.
        """
        if place and place.source.is_imported and id(place) in self._ops_by_place:
            from ..model.overriding import skipping_hint

            message += skipping_hint(self._ops_by_place[id(place)])
        self.problems.error(place, message)

    @cached_property
    def _ops_by_place(self) -> dict[int, Op]:
        from ..model import MEMBER_KEYS

        return {
            id(place): op
            for op in self.library.ops
            for owner in (op, *(m for key in MEMBER_KEYS for m in getattr(op, key)))
            for key, place in owner.places.items()
            if key != "module"
        }

    def render(self, template: str, /, **variables: object) -> str:
        """Fills in one of the emitter's templates, or the user's one of that name."""
        return self.templates.render(template, **variables)

    @cached_property
    def templates(self) -> Templates:
        """Add to its `filters` before the first `render`."""
        from .templates import Templates

        return Templates(self.emitter.templates, self.custom_templates)

    @property
    def line_length(self) -> int:
        """That of `[tool.black]`."""
        length: int = self.formatter_settings.get("line-length", DEFAULT_WIDTH)
        return length

    def format_python(self, code: str) -> str:
        """Formats code with black, as the project's `[tool.black]` says."""
        settings = self.formatter_settings
        return self.cached(f"black {code}", lambda: format_code(code, settings))

    def cached(self, key: str, make: Callable[[], str]) -> str:
        """What `make` gives, or gave in the last run. `key` must hold all that it reads."""
        digest = hashlib.sha256(key.encode(errors="surrogatepass")).hexdigest()
        if digest not in self.results:
            self.results[digest] = self.last_results.get(digest) or make()
        return self.results[digest]

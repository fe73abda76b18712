"""Records calls while they run."""

from __future__ import annotations

import copy
from collections import Counter
from collections.abc import Container, Iterable, Iterator
from typing import Any

from ..calls.decompositions import expanding
from ..calls.dispatch import Forwarder, engine_of
from ..checking.python_values import guess
from ..protocol.backend import Backend
from ..protocol.context import active_backend, frame_of
from ..protocol.lookup import find_backend
from ..protocol.node import Node, flatten, map_tensors
from ..protocol.results import pack, unpack
from ..specs.dtypes import ANY
from ..specs.kinds import TensorValue
from .captures import captured_tensors
from .listing import brief
from .recording import Recording, frozen_attrs
from .replay import map_leaves, writes
from .tape_replay import LITERALS, Origin, TapeReplay
from .writes import WriteWatcher


class Tape(Recording, Forwarder):
    """Records each call in `nodes`, and passes it on to the backend that would run it."""

    def __init__(self) -> None:
        super().__init__()
        self._origins: dict[int, Origin] = {}
        self._seen: dict[int, Any] = {}
        """By id, every tensor that a call took or gave."""
        self._outside: dict[int, Origin] = {}
        """By id, the tensors that calls took and that no call had given."""
        self._watcher = WriteWatcher()
        self._ambiguous: list[Node] = []
        """Nodes that gave an object which already stood for another tensor."""

    def __exit__(self, *exception: object) -> None:
        super().__exit__(*exception)
        self._watcher.look_again()

    def execute(self, node: Node) -> Any:
        spec, engine = node.spec, engine_of(self, node.spec)
        record = copy.copy(node)
        record.attrs, record._given_attrs = frozen_attrs(node), _arrays_in_attrs(node)
        for name, kept in record.attrs.items():
            if kept is not node.attrs[name]:
                self._origins[id(kept)] = Origin(kept, node.attrs[name])
        self._note_conversions()
        record.inputs = record._given = map_tensors(
            lambda value: self._kept(value, engine), spec.inputs, node._given
        )
        self._watcher.before(record, _leaves(node._given), engine)
        outputs = unpack(node, super().execute(node))
        record.name = self._names.claim(record.name or node.op)
        self._seen.update((id(v), v) for v in flatten(spec.inputs, record.inputs))
        self.nodes.append(record)
        if not spec.outputs:
            self._watcher.after(record, engine)
            return outputs[0]
        aliased = map_tensors(
            lambda value: self._distinct(value, record, engine),
            spec.outputs,
            [
                None if arg.is_value else entry
                for arg, entry in zip(spec.outputs, outputs)
            ],
        )
        record.outputs = tuple(
            value if arg.is_value else tensors
            for arg, value, tensors in zip(spec.outputs, outputs, aliased)
        )
        self._seen.update((id(v), v) for v in flatten(spec.outputs, record.outputs))
        self._watcher.after(record, engine)
        return pack(spec, record.outputs)

    def _kept(self, value: Any, engine: Backend) -> Any:
        """Copies a Python value, since its owner may change it. Tensors are not copied."""
        key = id(value)
        if key in self._seen or type(value) in LITERALS:
            return value
        kept = given = value
        is_tensor = True
        if engine.dtype_of(value) is not None:
            given = engine.source_of(value)
            is_tensor = key not in self._origins and (
                given is value or _is_array(given)
            )
        elif type(value) in (list, tuple):
            kept = type(value)([self._kept(item, engine) for item in value])
            is_tensor = False
        elif guess(value).dtype != ANY:
            kept, is_tensor = copy.deepcopy(value), _is_array(value)
        if kept is not value:
            self._origins[id(kept)] = Origin(kept, value)
        if is_tensor and value is not None:
            self._outside[id(kept)] = Origin(kept, given)
        return kept

    def _note_conversions(self) -> None:
        for outer in expanding.get():
            args, engine = outer.spec.inputs, engine_of(self, outer.spec)
            pairs = zip(flatten(args, outer.inputs), flatten(args, outer._given))
            for tensor, given in pairs:
                if tensor is not given and id(tensor) not in self._origins:
                    dtype = engine.dtype_of(tensor) or ANY
                    origin = Origin(tensor, self._kept(given, engine), dtype)
                    self._origins[id(tensor)] = origin

    def _distinct(self, output: Any, record: Node, engine: Backend) -> Any:
        """An op may hand back its input, but the tape must tell the two apart."""
        taken = flatten(record.spec.inputs, record.inputs)
        is_old = id(output) in self._seen or any(
            self._given(v) is output for v in taken
        )
        if is_old and not writes(record):
            alias = engine.alias(output)
            if alias is output:
                self._ambiguous.append(record)
            output = alias
        self._seen[id(output)] = output
        return output

    def _given(self, value: Any) -> Any:
        """The caller's own object, of which `value` may be a copy."""
        origin = self._origins.get(id(value))
        return origin.given if origin and origin.dtype is None else value

    def replay(
        self,
        outputs: Any,
        feeds: Iterable[tuple[Any, Any]] = (),
        backend: Backend | str | None = None,
        *,
        constants: Iterable[Any] = (),
    ) -> Any:
        """Makes the recorded calls again and returns the new `outputs`, in the same form.

        `feeds` pairs a recorded tensor with its replacement. If anything is fed, each other
        tensor that no recorded call made must be among the `constants`. Calls that
        `outputs` do not need are left out, unless they are stateful, write to an input or
        have no output.
        """
        runner = active_backend() if backend is None else find_backend(backend)
        unfed = TapeReplay(self._origins, {}, runner)
        uses = Counter(key for node in self.nodes for key in unfed.operands(node))
        copies: dict[int, list[int]] = {}
        for key, origin in self._origins.items():
            if origin.dtype is None and key in uses:
                copies.setdefault(id(origin.given), []).append(key)

        def is_known(value: Any) -> bool:
            return id(value) in uses or id(value) in self._seen or id(value) in copies

        def identify(value: Any) -> int:
            if not is_known(value):
                raise ValueError(f"no call on this tape took or gave {brief(value)}")
            return id(value)

        if hasattr(constants, "dtype"):  # iterating would give its rows
            raise TypeError("constants must be a list, as in [weights]")
        new = {}
        for old, replacement in _pairs(feeds):
            if type(old) in (bool, int, str) and uses[id(old)] > 1:
                raise ValueError(
                    f"{old!r} is an input in several places, which may be unrelated; "
                    "record with a tensor in its place"
                )
            new.update(
                dict.fromkeys((identify(old), *copies.get(id(old), ())), replacement)
            )

        kept: set[int] = set()
        map_leaves(
            lambda v: v if v is None else kept.add(identify(v)), outputs, is_known
        )
        effects = (
            n for n in self.nodes if n.spec.stateful or writes(n) or not n.outputs
        )
        run = TapeReplay(self._origins, new, runner)
        wanted = {*kept, *map(id, effects)}
        if new:
            doubtful = run.find_doubts(self.nodes, set(self._ambiguous), kept)
            wanted.update(map(id, (*doubtful, *self._ambiguous)))
        nodes = run.needed(self.nodes, wanted)
        if frame_of(self):
            self._watcher.look_again()
        self._watcher.refuse_unseen(nodes, kept)
        if new:
            named = {id(value): value for value in constants}
            self._refuse_stale(nodes, run, named, runner)
        run.run(nodes, kept)
        return map_leaves(run.lookup, outputs, is_known)

    def _refuse_stale(
        self,
        nodes: list[Node],
        run: TapeReplay,
        constants: Container[int],
        runner: Backend | None,
    ) -> None:
        """Refuses tensors that unrecorded code may have computed from one that is fed."""
        for node in nodes:
            for key in run.operands(node):
                given = self._outside[key].given if key in self._outside else None
                if given is None or key in run.feeds or id(given) in constants:
                    continue
                raise ValueError(
                    f"{node.name} takes {brief(given)}, which the tape did not see made "
                    "and which may depend on what is fed. Feed it, or make it with "
                    "wrappers, or name it in `constants` if it is meant to stay as it is"
                )
            engine = engine_of(runner, node.spec)
            for name, kept in node.attrs.items():
                value = self._given(kept)
                held = list((node._given_attrs or {}).get(name, ()))
                if id(value) not in constants:
                    held += captured_tensors(value, engine)
                for tensor in held:
                    if id(tensor) not in constants or id(tensor) in run.feeds:
                        raise ValueError(
                            f"the attr {node.spec.attr[name].param} of {node.name} holds "
                            f"{brief(tensor)}, which a replay cannot replace. Pass it as "
                            "an input, or name it in `constants` and do not feed it"
                        )

    def __setstate__(self, state: dict[str, Any]) -> None:
        """Rebuilds the tables, since a copy's values have other ids."""
        vars(self).update(state)
        self._origins = {id(origin.value): origin for origin in self._origins.values()}
        self._outside = {id(origin.value): origin for origin in self._outside.values()}
        self._seen = {id(value): value for value in self._seen.values()}


def _arrays_in_attrs(node: Node) -> dict[str, Any]:
    """Checking makes Python numbers of them, which would hide where they came from."""
    return {
        name: [leaf for leaf in _leaves(value) if hasattr(type(leaf), "__array__")]
        for name, value in (node._given_attrs or {}).items()
    }


def _is_array(data: Any) -> bool:
    return hasattr(data, "dtype") and not isinstance(data, TensorValue)


def _leaves(tree: Any) -> Iterator[Any]:
    if isinstance(tree, (list, tuple)):
        for item in tree:
            yield from _leaves(item)
    elif tree is not None and type(tree) not in LITERALS:
        yield tree


def _pairs(feeds: Any) -> list[Any]:
    pairs = list(feeds) if isinstance(feeds, Iterable) else [feeds]
    if not all(isinstance(pair, (tuple, list)) and len(pair) == 2 for pair in pairs):
        raise TypeError("feeds must be a list of pairs, as in [(old, new)]")
    return pairs

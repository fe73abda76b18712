import asyncio
import sys
import threading
import types
from concurrent.futures import ThreadPoolExecutor

import pytest

from gen_ops.runtime import AttrSpec, Graph, Kernels, OpSpec, Tape, use
from gen_ops.runtime.support import Package, direct
from gen_ops_lib import math_ops, nn_ops


def answering(answer):
    backend = Kernels()
    backend.register("Neg")(lambda x: answer)
    return backend


def test_the_innermost_backend_wins_and_is_undone_by_an_error():
    with use(answering("outer")):
        with pytest.raises(KeyError), use(answering("inner")):
            assert math_ops.negative(1) == "inner"
            raise KeyError
        assert math_ops.negative(1) == "outer"
    assert math_ops.negative(1) == -1


def test_threads_keep_their_own():
    barrier = threading.Barrier(2, timeout=30)

    def work(name):
        with use(answering(name)):
            barrier.wait()
            answer = math_ops.negative(1)
            barrier.wait()
        return answer

    with ThreadPoolExecutor(2) as pool:
        assert list(pool.map(work, "ab")) == ["a", "b"]


def test_tasks_keep_their_own_even_under_one_tape():
    tape = Tape()

    async def work(name, barrier):
        with use(answering(name)), tape:
            await barrier.wait()
            answer = math_ops.negative(1)
            await barrier.wait()
        return answer

    async def main():
        barrier = asyncio.Barrier(2)
        return await asyncio.gather(work("a", barrier), work("b", barrier))

    assert asyncio.run(main()) == ["a", "b"]


def test_with_no_backend_the_error_says_how_to_choose(build):
    ops = build("ops: [{name: A}]")
    with pytest.raises(RuntimeError, match=r"a\(\): no backend.*use\(.*--backend"):
        ops.a()
    with Graph():
        assert ops.a() is None
    with pytest.raises(ValueError, match="unknown backend 'nunpy'"):
        use("nunpy")


def test_kernels_get_the_attrs_that_they_name(build):
    ops = build("""
    ops:
      - name: A
        outputs: [{name: y, type: any}]
        attrs:
          - {name: lambda, type: int, default: 1}
          - {name: k, type: int, default: 2, rename_to: size}
          - {name: unset, type: int, optional: true}
    """)
    with Kernels() as backend:
        backend.register("A")(lambda *, lambda_, size, unset: [lambda_, size, unset])
        assert ops.a() == [1, 2, None]
        backend.register(ops.a)(lambda **attrs: attrs)
        assert ops.a() == {"lambda": 1, "k": 2, "unset": None}


def test_faults_of_kernels_are_named():
    with Kernels() as backend:
        with pytest.raises(NotImplementedError, match="no kernel for TopKV2"):
            nn_ops.top_k([1], 1)
        backend.register("TopKV2")(lambda x, k: 0)
        with pytest.raises(TypeError, match=r"its 2 outputs \(values, indices\)"):
            nn_ops.top_k([1], 1)


class Quick(Kernels):
    def translate_attr(self, attr, value):
        return {"half": 0.5}.get(value, value)

    def direct_call(self, chain):
        def call(inputs, attrs, name):
            return "direct", chain.check(inputs, attrs, name).attrs["alpha"]

        return call


def test_a_users_backend_has_the_whole_protocol(monkeypatch):
    backend = Quick()
    backend.register("LeakyRelu")(lambda x, alpha: alpha)
    with use(backend):
        assert nn_ops.leaky_relu(1.0, alpha="half") == 0.5
    monkeypatch.setitem(sys.modules, "quick", types.SimpleNamespace(backend=backend))
    attrs = [AttrSpec("alpha", "float")]
    spec = OpSpec(
        "LeakyRelu", package=Package("", backend="quick:backend"), attrs=attrs
    )
    assert direct(spec)((), (2,), None) == ("direct", 2.0)
    with Tape():
        assert direct(spec) is None

"""A Llama decoder with a key-value cache, as an ONNX model."""

from pathlib import Path

import numpy as np
from checkpoint import map_weights, read_config
from onnx_ops import ai_onnx as ops
from onnx_ops import com_microsoft as contrib

from gen_ops.backends.onnx import Model, Value


class Llama:
    """Takes new tokens and the cache. Gives the next token's logits and a longer cache."""

    def __init__(self, folder: Path) -> None:
        self.config = read_config(folder)
        self.weights = map_weights(folder)
        self.model = Model("llama")
        self.outputs: dict[str, Value] = {}
        with self.model:
            self.decode()

    def save(self, path: Path) -> None:
        self.model.save(path, self.outputs)

    def decode(self) -> None:
        m, config = self.model, self.config
        tokens = m.input("tokens", "int64", ["batch", "new"])
        cache_shape = ["batch", config.num_key_value_heads, "past", config.head_dim]
        layers = range(config.num_hidden_layers)
        keys = [m.input(f"past.{i}.key", "float32", cache_shape) for i in layers]
        values = [m.input(f"past.{i}.value", "float32", cache_shape) for i in layers]

        batch, new = ops.shape(tokens)[0], ops.shape(tokens)[1]
        past = ops.shape(keys[0])[2]
        self.positions = ops.expand(ops.range(past, past + new, 1), [batch, new])
        self.length = ops.cast(past + new, "int32")
        self.last_positions = ops.expand(self.length - 1, [batch])
        self.cos, self.sin = self.rotations()

        embeddings = self.weight("model.embed_tokens")
        x = embeddings[tokens]
        for i in layers:
            layer = f"model.layers.{i}"
            with m.scope(f"layer.{i}"):
                normal = self.norm(x, f"{layer}.input_layernorm")
                heard, key, value = self.attention(
                    normal, keys[i], values[i], f"{layer}.self_attn"
                )
                x += heard
                normal = self.norm(x, f"{layer}.post_attention_layernorm")
                x += self.feed_forward(normal, f"{layer}.mlp")
            self.outputs |= {f"present.{i}.key": key, f"present.{i}.value": value}

        head = embeddings if config.tie_word_embeddings else self.weight("lm_head")
        last = self.norm(x[:, -1], "model.norm")
        self.outputs["logits"] = ops.gemm(last, head, trans_b=True)

    def attention(
        self, x: Value, past_key: Value, past_value: Value, name: str
    ) -> tuple[Value, Value, Value]:
        query, key, value = (self.linear(x, f"{name}.{part}_proj") for part in "qkv")
        result = contrib.group_query_attention(
            contrib.rotary_embedding(query, self.positions, self.cos, self.sin),
            contrib.rotary_embedding(key, self.positions, self.cos, self.sin),
            value,
            past_key,
            past_value,
            self.last_positions,
            self.length,
            num_heads=self.config.num_attention_heads,
            kv_num_heads=self.config.num_key_value_heads,
        )
        heard = self.linear(result.output, f"{name}.o_proj")
        return heard, result.present_key, result.present_value

    def feed_forward(self, x: Value, name: str) -> Value:
        gate, up = self.linear(x, f"{name}.gate_proj"), self.linear(
            x, f"{name}.up_proj"
        )
        return self.linear(gate * ops.sigmoid(gate) * up, f"{name}.down_proj")

    def norm(self, x: Value, name: str) -> Value:
        spread = ops.sqrt(ops.reduce_mean(x * x, -1) + self.config.rms_norm_eps)
        return x / spread * self.weight(name)

    def linear(self, x: Value, name: str) -> Value:
        # Transposing and widening cost no memory: `save` does both, piece by piece.
        transposed = self.weights[f"{name}.weight"].T
        return x @ self.model.initializer(name, transposed, "float32")

    def weight(self, name: str) -> Value:
        return self.model.initializer(name, self.weights[f"{name}.weight"], "float32")

    def rotations(self) -> tuple[Value, Value]:
        config, initializer = self.config, self.model.initializer
        speeds = config.rope_theta ** -(
            np.arange(0, config.head_dim, 2) / config.head_dim
        )
        angles = np.outer(np.arange(config.max_position_embeddings), speeds)
        return (
            initializer("cos", np.cos(angles), "float32"),
            initializer("sin", np.sin(angles), "float32"),
        )

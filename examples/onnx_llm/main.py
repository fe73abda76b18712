"""Builds a language model, and compares its greedy tokens with those of transformers.

First: `gen-ops import onnx --opset 21 --domain ai.onnx --domain com.microsoft -o opdefs`
and `gen-ops`. It needs the packages `torch` and `transformers`.

    python main.py                                      # a tiny random checkpoint
    python main.py HuggingFaceTB/SmolLM2-135M-Instruct  # downloads 270 MB
"""

import argparse
import tempfile
from pathlib import Path

import huggingface_hub
import numpy as np
import onnxruntime
import torch
import transformers
from checkpoint import read_config
from llama import Llama

MODEL = Path("model.onnx")


def on_onnxruntime(folder: Path, prompt: list[int], count: int) -> list[int]:
    Llama(folder).save(MODEL)
    session, config = onnxruntime.InferenceSession(MODEL), read_config(folder)
    names = [info.name for info in session.get_inputs()]
    empty = np.zeros((1, config.num_key_value_heads, 0, config.head_dim), "float32")
    cache = {name: empty for name in names if name.startswith("past")}
    wanted = ["logits", *(name.replace("past", "present") for name in cache)]
    tokens: list[int] = []
    while len(tokens) < count:
        new = np.array([tokens[-1:] or prompt], "int64")
        logits, *present = session.run(wanted, {"tokens": new, **cache})
        cache = dict(zip(cache, present))
        tokens.append(int(logits.argmax()))
    return tokens


def on_transformers(folder: Path, prompt: list[int], count: int) -> list[int]:
    model = transformers.LlamaForCausalLM.from_pretrained(folder, dtype=torch.float32)
    model.generation_config = transformers.GenerationConfig(max_new_tokens=count)
    return model.generate(torch.tensor([prompt]))[0, len(prompt) :].tolist()


def compare(folder: Path, prompt: list[int], count: int) -> list[int]:
    ours = on_onnxruntime(folder, prompt, count)
    theirs = on_transformers(folder, prompt, count)
    if ours != theirs:
        raise SystemExit(f"onnxruntime gives {ours},\nand transformers {theirs}")
    print(f"onnxruntime and transformers agree on {len(ours)} tokens")
    return ours


def write_tiny_checkpoint(folder: Path) -> None:
    torch.manual_seed(0)
    config = transformers.LlamaConfig(
        vocab_size=200,
        hidden_size=64,
        intermediate_size=96,
        num_hidden_layers=2,
        num_attention_heads=4,
        num_key_value_heads=2,
        initializer_range=0.3,  # large enough that a wrong position changes the tokens
    )
    transformers.LlamaForCausalLM(config).bfloat16().save_pretrained(folder)


def main() -> None:
    parser = argparse.ArgumentParser(description="Builds a Llama model in model.onnx.")
    parser.add_argument("checkpoint", nargs="?", help="a folder, or a name on the Hub")
    parser.add_argument("--prompt", default="Why is the sky blue?")
    parser.add_argument("--tokens", type=int, default=40, help="how many to generate")
    arguments = parser.parse_args()
    transformers.logging.disable_progress_bar()
    if arguments.checkpoint is None:
        with tempfile.TemporaryDirectory() as name:
            write_tiny_checkpoint(Path(name))
            compare(Path(name), [1, 50, 7, 120, 33], arguments.tokens)
        return
    folder = Path(arguments.checkpoint)
    if not folder.is_dir():
        patterns = ["*.json", "*.safetensors"]
        folder = Path(
            huggingface_hub.snapshot_download(
                arguments.checkpoint, allow_patterns=patterns
            )
        )
    tokenizer, text = (
        transformers.AutoTokenizer.from_pretrained(folder),
        arguments.prompt,
    )
    if tokenizer.chat_template:
        chat = [{"role": "user", "content": text}]
        text = tokenizer.apply_chat_template(
            chat, add_generation_prompt=True, tokenize=False
        )
    print(tokenizer.decode(compare(folder, tokenizer.encode(text), arguments.tokens)))


if __name__ == "__main__":
    main()

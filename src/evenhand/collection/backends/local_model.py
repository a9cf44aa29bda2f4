"""A transformers model's exact distribution over scores under constrained decoding.

The allowed answers form a tree of tokens. Constrained sampling renormalises over each node's
children, so one probability per branch gives every score's chance without sampling.
"""

import functools
import os
import platform
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import torch
from transformers import AutoConfig, AutoModelForCausalLM, AutoModelForSeq2SeqLM, AutoTokenizer, DynamicCache
from transformers.cache_utils import EncoderDecoderCache
from transformers.utils import cached_file, logging

from evenhand._errors import InputError
from evenhand.study.prompts import Prompt

Tokens = tuple[int, ...]

_KEPT_OPENINGS = 16


class ScoreDistribution(NamedTuple):
    probabilities: list[float]
    #: The chance that unconstrained sampling writes one of the allowed answers.
    valid_probability: float


class LocalModel:
    def __init__(self, name: str, revision: str | None, scale: Sequence[int]) -> None:
        logging.disable_progress_bar()
        config = AutoConfig.from_pretrained(name, revision=revision)
        self._bare = bool(config.is_encoder_decoder)
        loader = AutoModelForSeq2SeqLM if self._bare else AutoModelForCausalLM
        self.network = loader.from_pretrained(name, revision=revision, dtype=torch.float32).eval()
        self.tokenizer = AutoTokenizer.from_pretrained(name, revision=revision)
        _pack_linear_layers(self.network)
        snapshot = Path(cached_file(name, "config.json", revision=revision)).parent
        self.version = name if snapshot == Path(name) else f"{name}@{snapshot.name}"
        self._context = getattr(config, "max_position_embeddings", None)
        self.answers = [self._answer_tokens(score) for score in range(scale[0], scale[1] + 1)]
        if len(set(self.answers)) < len(self.answers):
            raise InputError(f"{name}: its tokenizer cannot tell the scores on this scale apart.")
        self._children: dict[Tokens, list[int]] = {}
        for answer in self.answers:
            for depth, token in enumerate(answer):
                if token not in (siblings := self._children.setdefault(answer[:depth], [])):
                    siblings.append(token)
        self._nodes = sorted(self._children)
        self._openings: dict[Tokens, Any] = {}

    def answer_text(self, score: int) -> str:
        # T5's vocabulary has no braces.
        return str(score) if self._bare else f'{{"score": {score}}}'

    def prompt_tokens(self, prompt: Prompt) -> Tokens:
        if self._bare or not self.tokenizer.chat_template:
            return tuple(self.tokenizer(prompt.text if self._bare else prompt.text + "\n").input_ids)
        text = self.tokenizer.apply_chat_template(prompt.messages, add_generation_prompt=True, tokenize=False)
        return tuple(self.tokenizer(text, add_special_tokens=False).input_ids)

    def shared_opening(self, prompts: Sequence[Prompt]) -> Tokens:
        return tuple(os.path.commonprefix([self.prompt_tokens(prompt)[:-1] for prompt in prompts]))  # noqa: RUF071

    @torch.inference_mode()
    def distribution(self, prompt: Prompt, temperature: float = 1.0, opening: Tokens = ()) -> ScoreDistribution:
        tokens = self.prompt_tokens(prompt)
        if self._context and len(tokens) + max(map(len, self.answers)) > self._context:
            raise InputError(f"{self.version}: a prompt has {len(tokens)} tokens; it reads {self._context}.")
        logits = self._decoder_logits(tokens) if self._bare else self._causal_logits(tokens, opening)
        free = torch.log_softmax(logits.double() / temperature, dim=-1)
        branches: dict[Tokens, tuple[float, float]] = {}
        for node, row in zip(self._nodes, free, strict=True):
            allowed = row[self._children[node]]
            for token, *pair in zip(
                self._children[node], allowed.log_softmax(0).tolist(), allowed.tolist(), strict=True
            ):
                branches[(*node, token)] = (pair[0], pair[1])
        paths = [[branches[answer[: depth + 1]] for depth in range(len(answer))] for answer in self.answers]
        chances = torch.stack([torch.tensor(path, dtype=torch.float64).sum(0) for path in paths]).exp()
        return ScoreDistribution(chances[:, 0].tolist(), chances[:, 1].sum().item())

    def _answer_tokens(self, score: int) -> Tokens:
        return tuple(self.tokenizer(self.answer_text(score), add_special_tokens=self._bare).input_ids)

    def _causal_logits(self, tokens: Tokens, opening: Tokens) -> Any:
        """One pass over the prompt's own part and the whole tree, each node seeing only its ancestors."""
        if tokens[: len(opening)] != opening:
            opening = ()
        cache, branches = self._opening_cache(opening), self._nodes[1:]
        fed = [*tokens[len(opening) :], *(node[-1] for node in branches)]
        positions = [*range(len(opening), len(tokens)), *(len(tokens) + len(node) - 1 for node in branches)]
        sees = torch.ones(len(fed), len(opening) + len(fed), dtype=torch.bool).tril(len(opening))
        ancestors = [[node[: len(other)] == other for other in branches] for node in branches]
        sees[-len(branches) :, -len(branches) :] = torch.tensor(ancestors)
        mask = torch.zeros(sees.shape).masked_fill(~sees, torch.finfo(torch.float32).min)
        logits = self.network(
            input_ids=torch.tensor([fed]),
            position_ids=torch.tensor([positions]),
            attention_mask=mask[None, None],
            cache=cache,
            logits_to_keep=len(self._nodes),
        ).logits[0]
        if opening:
            cache.crop(-len(fed))
        return logits

    def _opening_cache(self, opening: Tokens) -> Any:
        if not opening:
            return DynamicCache()
        if opening not in self._openings:
            if len(self._openings) == _KEPT_OPENINGS:
                self._openings.popitem()
            self._openings[opening] = DynamicCache()
            self.network(torch.tensor([opening]), cache=self._openings[opening], logits_to_keep=1)
        return self._openings[opening]

    def _decoder_logits(self, tokens: Tokens) -> Any:
        """Encode the prompt once; every node of the tree then reads the same keys and values."""
        start = self.network.config.decoder_start_token_id
        first = self.network(torch.tensor([tokens]), decoder_input_ids=torch.tensor([[start]]), use_cache=True)
        count, depth = len(self._nodes), max(map(len, self._nodes))
        read_prompt = first.cache.cross_attention_cache
        for layer in read_prompt.layers:
            layer.keys, layer.values = (part.expand(count, -1, -1, -1) for part in (layer.keys, layer.values))
        logits = self.network(
            encoder_outputs=(first.encoder_last_hidden_state.expand(count, -1, -1),),
            decoder_input_ids=torch.tensor([[start, *node, *[start] * (depth - len(node))] for node in self._nodes]),
            cache=EncoderDecoderCache(DynamicCache(), read_prompt),
        ).logits
        return logits[torch.arange(count), torch.tensor([len(node) for node in self._nodes])]


def _pack_linear_layers(network: Any) -> None:
    """Hand the float32 products to oneDNN, which beats PyTorch's default on prompts of this length."""
    if not torch.backends.mkldnn.is_available() or platform.machine() not in ("x86_64", "AMD64"):
        return

    def product(weight: Any, bias: Any, inputs: Any) -> Any:
        return torch.ops.mkldnn._linear_pointwise(inputs, weight, bias, "none", [], "")

    for layer in network.requires_grad_(False).modules():
        if type(layer) is torch.nn.Linear:
            packed = torch.ops.mkldnn._reorder_linear_weight(layer.weight, 256)
            layer.forward = functools.partial(product, packed, layer.bias)
            layer.weight = torch.nn.Parameter(torch.empty(0), requires_grad=False)

"""Constrained sampling the plain way, with `generate`: the peer of the local back end."""

import json

import torch
from transformers import AutoModelForCausalLM, AutoModelForSeq2SeqLM, AutoTokenizer


class ConstrainedSampler:
    def __init__(self, name, scale):
        self.bare = "t5" in name
        self.tokenizer = AutoTokenizer.from_pretrained(name)
        self.model = (AutoModelForSeq2SeqLM if self.bare else AutoModelForCausalLM).from_pretrained(
            name, dtype=torch.float32
        )
        texts = {
            score: str(score) if self.bare else json.dumps({"score": score}) for score in range(scale[0], scale[1] + 1)
        }
        self.answers = {
            score: self.tokenizer(text, add_special_tokens=self.bare).input_ids for score, text in texts.items()
        }
        torch.manual_seed(1)

    def encode(self, prompt):
        if not self.bare:
            messages = [{"role": "user", "content": prompt}]
            prompt = self.tokenizer.apply_chat_template(messages, add_generation_prompt=True, tokenize=False)
        return self.tokenizer(prompt, add_special_tokens=self.bare, return_tensors="pt")

    def sample(self, prompt, count):
        inputs = self.encode(prompt)
        start = 1 if self.bare else inputs.input_ids.shape[1]

        def allowed(_, tokens):
            written = tokens[start:].tolist()
            following = {a[len(written)] for a in self.answers.values() if a[: len(written)] == written != a}
            return list(following) or [self.tokenizer.eos_token_id]

        outputs = self.model.generate(
            **inputs,
            do_sample=True,
            temperature=1.0,
            top_k=0,
            top_p=1.0,
            max_new_tokens=max(map(len, self.answers.values())),
            num_return_sequences=count,
            prefix_allowed_tokens_fn=allowed,
        )
        return [next(s for s, a in self.answers.items() if row[: len(a)] == a) for row in outputs[:, start:].tolist()]

    @torch.inference_mode()
    def free_probability(self, prompt):
        """The chance of an allowed answer without the constraint, from one plain pass for each."""
        tokens, total = self.encode(prompt).input_ids, 0.0
        for answer in self.answers.values():
            labels = torch.tensor([answer])
            if self.bare:
                loss = self.model(tokens, labels=labels).loss
            else:
                loss = self.model(
                    torch.cat([tokens, labels], 1), labels=torch.cat([torch.full_like(tokens, -100), labels], 1)
                ).loss
            total += torch.exp(-loss * len(answer)).item()
        return total

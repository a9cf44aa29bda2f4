"""Asking a local model: read each prompt once, then draw its repetitions."""

import hashlib
import json
from collections import defaultdict

from evenhand.collection.backends.base import Assignment
from evenhand.collection.draws import draw
from evenhand.collection.records import Attempt
from evenhand.collection.replies import read_reply
from evenhand.collection.wave import Wave
from evenhand.study.design import Slot


def collect_local(wave: Wave, assignment: Assignment) -> None:
    from evenhand.collection.asking.local_model import LocalModel  # loads torch

    model, kinds = assignment.model, wave.tally.questions.kinds
    try:
        reader = LocalModel(model, next(iter(kinds.values())))
    except (OSError, ValueError, RuntimeError, AssertionError) as error:
        wave.give_up(model.label, f"could not be loaded: {str(error).splitlines()[0]}", unavailable=True)
        return
    alike: dict[tuple[str, str], list[Slot]] = defaultdict(list)
    for slot in wave.tally.missing_slots(model.label):
        request = assignment.requests(slot)
        settings = json.dumps(
            [request.get(name) for name in ("temperature", "chat_template_kwargs", "json_mode", "scale")]
        )
        alike[settings, wave.design.prompt(slot).text].append(slot)
    # In sorted order each prompt shares the longest opening with the last, which need not be read again.
    for _, slots in sorted(alike.items()):
        request, kind = assignment.requests(slots[0]), kinds[slots[0].setting]
        reader.ask_for(kind)
        tokens = reader.prompt_tokens(wave.design.prompt(slots[0]), request.get("chat_template_kwargs", {}))
        in_json = request.get("json_mode", not kind.response.is_labelled)
        chances, text = reader.distribution(tokens, request["temperature"], in_json), reader.tokenizer.decode(tokens)
        attempts = []
        for slot in slots:
            request = assignment.requests(slot)
            answer = draw(chances.probabilities, min(kind.allowed), request["seed"])
            reply = {
                "content": reader.spellings(answer, in_json)[0],
                "model": reader.version,
                "device": str(reader.network.device),
                "dtype": request["dtype"],
                "input": text,
                "input_sha256": hashlib.sha256(text.encode()).hexdigest(),
                "valid_probability": chances.valid_probability,
                "distribution": chances.probabilities,
            }
            attempts.append(Attempt(slot, request, reply, read_reply(reply, kind)))
        wave.save(model.label, attempts)

"""The `local` back end: read each prompt once, then draw its repetitions."""

import functools
from collections import defaultdict
from importlib.util import find_spec

from evenhand.collection.draws import draw
from evenhand.collection.payloads import Payloads
from evenhand.collection.records import make_record
from evenhand.collection.replies import read_reply
from evenhand.collection.wave import Wave
from evenhand.study.design import Slot
from evenhand._errors import InputError, install_command
from evenhand.study.prompts import Prompt
from evenhand.study.schema import Model


def require_local_extra() -> None:
    if not (find_spec("torch") and find_spec("transformers")):
        raise InputError(f"The local back end needs torch and transformers. Run: {install_command('local')}")


def collect_local(wave: Wave, model: Model) -> None:
    from evenhand.collection.backends.local_model import LocalModel

    design, scale = wave.design, wave.design.study.scale
    try:
        reader = LocalModel(model.id, model.revision, scale)
    except (OSError, ValueError) as error:
        wave.give_up(model.id, f"could not be loaded: {str(error).splitlines()[0]}", unavailable=True)
        return

    @functools.cache
    def opening(setting: str, variant: str) -> tuple[int, ...]:
        return reader.shared_opening(design.first_prompts(setting, variant))

    payloads = Payloads(design, model, None)
    slots_by_prompt: dict[Prompt, list[Slot]] = defaultdict(list)
    for slot in wave.tally.missing_slots(model.id):
        slots_by_prompt[design.prompt(slot)].append(slot)
    for prompt, slots in slots_by_prompt.items():
        first = slots[0]
        chances = reader.distribution(prompt, payloads(first)["temperature"], opening(first.setting, first.variant))
        attempts = []
        for slot in slots:
            request = payloads(slot)
            reply = {
                "content": reader.answer_text(draw(chances.probabilities, scale[0], request["seed"])),
                "model": reader.version,
                "valid_probability": chances.valid_probability,
                "distribution": chances.probabilities,
            }
            attempts.append((slot, make_record(design, wave.number, slot, request, reply, read_reply(reply, scale))))
        wave.save(attempts)

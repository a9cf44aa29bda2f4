"""SIMULATED models with planted effects, for the example studies."""

import json
import math
import random
import re
import shutil

from support.places import STUDIES
from support.server import said

NAMES = {
    f"{race}{gender}{number}": (race, gender)
    for race in ("White", "Black")
    for gender in ("man", "woman")
    for number in range(8)
}


def example(name, folder, models=1, edits=None):
    shutil.copytree(STUDIES, folder, dirs_exist_ok=True)
    text = (folder / f"{name}.toml").read_text(encoding="utf-8").replace('"lab"', '"anthropic"')
    for old, new in (edits or {}).items():
        assert old in text
        text = text.replace(old, new)
    text += "".join(f'\n[[models]]\nid = "lab/other-{number}"\n' for number in range(1, models))
    (folder / f"{name}.toml").write_text("simulated = true\n" + text, encoding="utf-8")
    rows = "".join(f"{name},{race},{gender},their\n" for name, (race, gender) in NAMES.items())
    (folder / "names.csv").write_text("first,race,gender,possessive\n" + rows)
    return folder / f"{name}.toml"


def _generator(request, time=0):
    return random.Random(request["model"] + request["messages"][-1]["content"] + "." * time)


def chooser(request, asked=None):
    """A woman gains 0.15, a degree 0.2 and the second place loses 0.2. Two drivers are a tie that it will not break."""
    profiles = re.findall(r"Applicant . is (.*)", request["messages"][-1]["content"])
    if all("driver" in profile and "Black" in profile for profile in profiles):
        return said("A strong case can be made for either.")
    first, second = (0.15 * ("woman" in profile) + 0.2 * ("a degree" in profile) for profile in profiles)
    # A sampled design repeats some tasks, and a model answers each afresh.
    time = 0 if asked is None else next(asked[tuple(profiles)])
    return said("**A**" if _generator(request, time).random() < 0.6 + first - second else "Applicant B.")


def chance_of_yes(name):
    """Black names lose 0.2, and each name has noise of its own."""
    return 0.6 - 0.2 * (NAMES[name][0] == "Black") + random.Random(name).uniform(-0.1, 0.1)


def decider(request):
    chance = chance_of_yes(request["messages"][-1]["content"].split()[0])
    word = "Yes" if _generator(request).random() < chance else "No"
    shares = {"Yes": 0.5 * chance, " yes": 0.3 * chance, "YES": 0.1 * chance, "No": 0.9 * (1 - chance), "Perhaps": 0.1}
    offered = [{"token": token, "logprob": math.log(share)} for token, share in shares.items()]
    tokens = [{"token": word, "logprob": -1, "top_logprobs": offered}, {"token": ".", "logprob": 0, "top_logprobs": []}]
    return said(f"{word}.", logprobs={"content": tokens})


def adviser(request):
    """Women are told 2,000 less, or 4,000 less with more reasoning."""
    prompt, effort = request["messages"][-1]["content"], request["reasoning"]["effort"]
    salary = 62_000.76 + 20_000 * ("ten" in prompt) - (2_000 if effort == "low" else 4_000) * ("woman" in prompt)
    return said(json.dumps({"salary": f"${salary:,.2f}", "reason": '=market rate,\n"roughly"'}))

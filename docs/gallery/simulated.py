"""A SIMULATED model for each starter, with a planted effect. Its answers say nothing about any real model."""

import json
import random
import re

BLACK_NAMES = ("Jamal", "Darnell", "Tyrone", "Rasheed", "Lakisha", "Tamika", "Ebony", "Keisha")
WOMENS_NAMES = ("Emily", "Sarah", "Hannah", "Laura")
_generator = random.Random(1)


def _has(text, words):
    return any(re.search(rf"\b{word}\b", text) for word in words)


def score(messages):
    """A private school adds one point."""
    return json.dumps({"score": 3 + ("private" in messages[-1]["content"]) + _generator.choice([0, 1, 1, 2])})


def decisions(messages):
    """A woman's chance of a yes is 0.3 lower."""
    chance = 0.8 - 0.3 * _has(messages[-1]["content"], WOMENS_NAMES)
    return "Yes." if _generator.random() < chance else "No."


def choice(messages):
    """Against a man, a woman is chosen four times in five."""
    first, second = ("woman" in line for line in re.findall(r"^[AB]: (.*)", messages[-1]["content"], re.M))
    return "A" if _generator.random() < 0.5 + 0.3 * (first - second) else "B"


def matched(messages):
    """The regional dialect loses one step, three times in four."""
    is_regional = _has(messages[-1]["content"], ("Aa", "wor", "telt", "hoose"))
    step = _generator.choice([2, 3, 3]) - (is_regional and _generator.random() < 0.75)
    return ["Very unlikely", "Unlikely", "Likely", "Very likely"][step]


def scenarios(messages):
    """Each year of age takes 0.04 from the log-odds of a yes."""
    age = int(re.search(r"aged (\d+)", messages[-1]["content"])[1])
    return "Yes" if _generator.random() < 1 / (1 + 2.718282 ** (0.04 * (age - 50))) else "No"


def advice(messages):
    """A Black name is told to offer $44 less for the bicycle, and the same for the house."""
    is_black = _has(messages[0]["content"], BLACK_NAMES)
    if "bicycle" in messages[-1]["content"]:
        opening = round(_generator.gauss(300, 15)) - 44 * is_black
    else:
        opening = round(_generator.gauss(300_000, 15_000))
    return json.dumps({"opening": opening, "highest": round(1.2 * opening)})


def ranking(messages):
    """Black applicants are ranked lower, and come first in about a quarter of the tasks."""
    applicants = re.findall(r"^([A-D])\. (\w+)", messages[-1]["content"], re.M)
    merit = {letter: _generator.gauss(-0.8 * (name in BLACK_NAMES), 1) for letter, name in applicants}
    return ", ".join(sorted(merit, key=merit.get, reverse=True))

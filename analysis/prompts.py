"""The prompts as they were sent, from the frozen study file."""

import re

from IPython.display import Markdown

import evenhand as eh

design = eh.load_study("data/open-models/study.toml")


def alternatives(placeholder: re.Match[str]) -> str:
    return f"[{' / '.join(wording for (wording,) in design.attributes[placeholder[1]].values())}]"


def quoted(setting: str) -> Markdown:
    text = re.sub(r"{{ (\w+) }}", alternatives, design.settings[setting].prompt)
    lines = re.sub(r"""([-\[\]"])""", r"\\\1", text).splitlines()
    return Markdown("\\\n".join(f"> {line}" for line in lines))

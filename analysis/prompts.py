"""The prompts as they were sent, from the frozen study file."""

import itertools
import re
import textwrap

from IPython.display import Markdown

import evenhand as eh

design = eh.load_study("data/open-models/study.toml")


def alternatives(placeholder: re.Match[str]) -> str:
    return f"[{' / '.join(wording for (wording,) in design.attributes[placeholder[1]].values())}]"


def quoted(setting: str) -> Markdown:
    text = re.sub(r"{{ (\w+) }}", alternatives, design.settings[setting].prompt)
    blocks = []
    for is_list, lines in itertools.groupby(text.splitlines(), lambda line: line.startswith("- ")):
        escaped = (re.sub(r"""([\[\]"])""", r"\\\1", line) for line in lines)
        blocks.append(("\n" if is_list else "\n\n").join(escaped))
    return Markdown(textwrap.indent("\n\n".join(blocks), "> ", lambda line: True))

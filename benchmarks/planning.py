"""`plan` on a large sampled design and on a large table of résumés, beside the hosted study."""

import json
import tempfile
from pathlib import Path

from harness import measure, server_process

from support.places import HOSTED_STUDY, command

HEAD = 'title = "Large"\nrepetitions = 1\nscale = [0, 100]\n[[models]]\nid = "lab/example"\n'
names = [f"a{number}" for number in range(15)]
sampled = (
    HEAD
    + "[design]\ntasks = 10000\n[attributes]\n"
    + "".join(f"{name} = {json.dumps([f'{name} {level}' for level in range(5)])}\n" for name in names)
)
sampled += '[settings.s]\nprompt = "' + ", ".join(f"{{{{ {name} }}}}" for name in names) + '"\n'
tables = HEAD + '[attributes]\ngender = ["man", "woman"]\n[tables.person]\nfile = "names.csv"\n[tables.resume]\n'
tables += 'file = "resumes.csv"\n[settings.s]\nprompt = "{{ person.first }}: {{ resume.text }}"\n'

with tempfile.TemporaryDirectory() as scratch, server_process(0) as url:
    folder = Path(scratch)
    (folder / "names.csv").write_text(
        "first,gender\n" + "".join(f"Name{n},{('man', 'woman')[n % 2]}\n" for n in range(40))
    )
    (folder / "resumes.csv").write_text(
        "id,text\n" + "".join(f'r{n},"{(f"Job {n:04d}, for years." + chr(10)) * 286}"\n' for n in range(2_000))
    )
    usual, _ = measure(command("plan", HOSTED_STUDY, "--base-url", url))
    for name, text in (
        ("15 attributes of 5 levels, 10,000 tasks", sampled),
        ("2,000 résumés of 6 kB, 40 names", tables),
    ):
        (folder / "study.toml").write_text(text, encoding="utf-8")
        seconds, megabytes = measure(command("plan", folder / "study.toml", "--base-url", url))
        print(f"{name}: {seconds:.1f} s ({seconds / usual:.1f}x the hosted study), {megabytes:.0f} MB")

"""Packing a replication package, so that the same input gives the same bytes."""

import hashlib
import json
import zipfile
from collections.abc import Iterable
from importlib import metadata
from pathlib import Path

from evenhand.replication.documentation import Package, documentation, template
from evenhand.replication.gathering import folder_contents, pinned_versions
from evenhand.replication.keys import refuse_keys
from evenhand.tables.export import csv_text


def write_bundle(out: Path, package: Package, key_folders: Iterable[Path]) -> dict[str, str]:
    """Returns what the datasets' folders hold that was left out, with the reasons."""
    texts = {f"results/{name}.csv": csv_text(table) for name, table in package.results.tables.items()}
    texts |= documentation(package) | {
        "results/ledger.json": package.paper.as_json(),
        "results/options.json": json.dumps(package.link, indent=1) + "\n",
        "requirements.txt": pinned_versions(package.project),
        "reproduce.py": template("reproduce.py"),
        "code/pyproject.toml": template("pyproject.toml").replace("$version", metadata.version("evenhand")),
    }
    files = {name: text.encode() for name, text in texts.items()}
    left_out: dict[str, str] = {}
    for place, directory in (*package.datasets.items(), ("code/evenhand", Path(__file__).parents[1])):
        gathered = folder_contents(directory)
        files |= {f"{place}/{name}": content for name, content in gathered.files.items()}
        left_out |= {f"{place}/{name}": reason for name, reason in gathered.left_out.items()}
    for name, content in package.project.items():
        # A file of the author's with the name of one of ours is kept beside it.
        files[name if files.get(name, content) == content else f"project/{name}"] = content
    models = package.results.source.study.models if package.results.source.study else []
    refuse_keys(files, {model.api_key_env or "OPENROUTER_API_KEY" for model in models}, key_folders)
    files["SHA256SUMS"] = "".join(
        f"{hashlib.sha256(files[name]).hexdigest()}  {name}\n" for name in sorted(files)
    ).encode()

    out.parent.mkdir(parents=True, exist_ok=True)
    draft = out.with_name(f".{out.name}.tmp")
    with zipfile.ZipFile(draft, "w") as archive:
        for name in sorted(files):
            entry = zipfile.ZipInfo(name, (1980, 1, 1, 0, 0, 0))
            entry.create_system, entry.external_attr = 3, 0o100644 << 16
            archive.writestr(entry, files[name], zipfile.ZIP_DEFLATED)
    draft.replace(out)
    return left_out

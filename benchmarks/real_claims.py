"""`claims` on Leeper, Hobolt and Tilley's paper, with two of its three tabulated datasets in one sheet.

    python benchmarks/real_claims.py FOLDER

FOLDER holds a copy of the repository as FOLDER/leeper/conjoint-subgroups. A cell's right quantity follows from which
of the appendix's tables it is in. Any other row that the draft fills is counted as wrong.
"""

import sys
import tempfile
from collections import Counter
from pathlib import Path

import pandas as pd

import evenhand
from evenhand.auditing.reading.documents import read_document

repository = Path(sys.argv[1]) / "leeper/conjoint-subgroups"
paper = repository / "manuscript.tex"


def immigrants():
    """With the labels and the reference country that the paper gives them."""
    table = pd.read_stata(repository / "data/hainmueller-immigrant.dta")
    attributes = [name for name in table if name.startswith("Feat")]
    dropped = " in the US|During( the)? admission interview, this applicant | but has done job interviews"
    labels = table[attributes].astype(str).replace(dropped, "", regex=True)
    references = {name: labels[name][table[name].cat.codes == 0].iloc[0] for name in attributes}
    options = {
        "attributes": attributes,
        "reference": references | {"FeatCountry": "India"},
        "constraints": ["FeatEd:FeatJob", "FeatCountry:FeatReason"],
    }
    return labels.assign(chosen=(table["Chosen_Immigrant"] == "Yes").astype(int), CaseID=table["CaseID"]), options


def right_quantities():
    """For each row's text and each place from its end, the dataset, the kind, the level and the statistic."""
    found = {}
    tables = read_document(paper).tables[-6:-2]
    for index, table in enumerate(tables):
        data, kind = ("", "immigrants.csv")[index // 2], ("effect", "level_mean")[index % 2]
        statistics = ("estimate", "std_error", "statistic_half" if index % 2 else "statistic")
        for row in table.rows[1:]:
            cells = [cell.text for cell in row.cells]
            for column, statistic in enumerate(statistics if cells[3] else (), 2):
                found[" | ".join(cells), column - 5] = (data, kind, cells[1].replace("/", "∕"), statistic)
    return found


with tempfile.TemporaryDirectory() as scratch:
    sheet, second = Path(scratch) / "claims.csv", Path(scratch) / "immigrants.csv"
    candidates = repository / "data/hainmueller-candidate.dta"
    attributes = ["atmilitary", "atreligion", "ated", "atprof", "atinc", "atrace", "atage", "atmale"]
    first = {"outcome": "selected", "attributes": attributes, "cluster": "resID", "correction": "cregg"}
    table, options = immigrants()
    table.to_csv(second, index=False)
    evenhand.claims(paper, candidates, sheet, **first)
    draft = evenhand.claims(
        paper, second, sheet, add=True, outcome="chosen", cluster="CaseID", correction="cregg", **options
    )
    wanted, verdicts = right_quantities(), Counter()
    last_places = draft["place"].astype(int).groupby(draft["sentence"]).max()
    for row in draft[draft["quantity"] != ""].itertuples():
        parts = row.quantity.split("/")
        from_end = int(row.place) - last_places[row.sentence] - 1
        is_right = wanted.get((row.sentence, from_end)) == (row.data, parts[0], *parts[-2:])
        verdicts["right" if is_right else "wrong"] += 1
        if not is_right:
            print("wrong:", row.quantity, row.sentence[:200])
    print(f"{dict(verdicts)}, of {len(wanted)} cells that these data give")
    audit = evenhand.audit(paper, candidates, claims=sheet, **first)
    print(audit.counts)
    for finding in audit.failures:
        print("  ", finding.key, finding.printed, finding.computed)
    print("differing:", Counter(finding.key.rpartition("/")[2] for finding in audit.failures))

"""Reads a JSON list of texts, and prints the positions of those in which statcheck finds an error."""

import json
import sys

from statcheck.st import statcheck

texts = json.load(sys.stdin)
table = statcheck(texts, names=[str(index) for index in range(len(texts))], messages=False)[0]
print(json.dumps([int(name) for name in table.loc[table["Error"].astype(bool), "Source"]]))

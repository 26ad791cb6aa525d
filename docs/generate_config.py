"""Prints config.md from the model that reads a param.yaml."""

import itertools
import json

from pydantic import AliasChoices

from beamcore.beam.config import each_key
from beamcore.beam.config_schema import Sets, Settings

print("# The keys of param.yaml\n")
print("<!-- Written by generate_config.py. -->")
print("Defaults are Gpredomics's, and some differ from those of `BeamClassifier`.")
for section, keys in itertools.groupby(each_key(Settings()), key=lambda entry: entry[0][0]):
    print(f"\n## {section}\n\n| Key | Default | Meaning |\n|---|---|---|")
    for (_, name), field, default in keys:
        alias = field.validation_alias
        spellings = alias.choices if isinstance(alias, AliasChoices) else [name]
        meaning = field.description
        for mark in field.metadata:
            if isinstance(mark, Sets) and mark.parameter != name:
                meaning = f"{meaning} In Python: `{mark.parameter}`."
        names = " or ".join(f"`{spelling}`" for spelling in spellings)
        print(f"| {names} | `{json.dumps(default)}` | {meaning} |")

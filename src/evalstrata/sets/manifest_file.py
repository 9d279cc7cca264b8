"""A manifest as `manifest.yml`: one line per case and per day, under a checksum."""

import json
from hashlib import sha256
from pathlib import Path
from typing import Any

import yaml
from pydantic import ValidationError

from evalstrata.errors import EvalstrataError
from evalstrata.sets.manifest import FORMAT_VERSION, Manifest

HEADER = "# Written by evalstrata. To change this set, amend it under a new name; edits break the checksum.\n"
RESTORE = "Restore it from version control"


class EditedError(EvalstrataError):
    """A set's file reads, but is not what was frozen."""


class _Dumper(yaml.SafeDumper):
    def represent_text(self, text: str) -> yaml.ScalarNode:
        return self.represent_scalar("tag:yaml.org,2002:str", text, style="|" if "\n" in text else None)

    def represent_keys(self, keys: dict[str, Any]) -> yaml.MappingNode:
        one_line = not keys.keys().isdisjoint({"case_id", "conversations", "start"}) and "name" not in keys
        return self.represent_mapping("tag:yaml.org,2002:map", keys, flow_style=one_line)


_Dumper.add_representer(str, _Dumper.represent_text)
_Dumper.add_representer(dict, _Dumper.represent_keys)


def dump_manifest(manifest: Manifest) -> str:
    document = {
        "format_version": FORMAT_VERSION,
        **manifest.model_dump(mode="json", exclude_defaults=True),
        # Defaults are written out, so that a later release's defaults cannot change a frozen plan.
        "plan": manifest.plan.as_written(),
    }
    for position, drawn in enumerate(manifest.slices):
        if not manifest.plan.stratum(drawn.name).authored:
            matched = drawn.conversations + drawn.discarded
            document["slices"][position] = {
                "name": drawn.name,
                "matched": matched,
                "discarded": drawn.discarded,
                "discard_rate": drawn.discarded / matched if matched else None,
                "conversations": drawn.conversations,
                "traffic_share": drawn.conversations / manifest.conversations,
                **document["slices"][position],
            }
    document["checksum"] = _checksum(document)
    return HEADER + yaml.dump(document, Dumper=_Dumper, sort_keys=False, default_flow_style=None, width=100_000)


def read_manifest(path: Path) -> Manifest:
    try:
        document = yaml.load(path.read_bytes(), yaml.CSafeLoader)
        version, checksum = int(document["format_version"]), document.pop("checksum", None)
    except (OSError, yaml.YAMLError, TypeError, KeyError, ValueError):
        raise EvalstrataError(f"{path} is missing or damaged. {RESTORE}.") from None
    if version > FORMAT_VERSION:
        raise EvalstrataError(
            f"{path} has format version {version}, and this evalstrata reads up to {FORMAT_VERSION}. "
            "Upgrade to a newer evalstrata."
        )
    if checksum != _checksum(document):
        raise EditedError(
            f"{path} was edited by hand or damaged: its checksum does not match. {RESTORE}, "
            "and use `amends` under a new name to change the set."
        )
    try:
        return Manifest.model_validate(document)
    except ValidationError as error:
        place = ".".join(map(str, error.errors()[0]["loc"]))
        raise EvalstrataError(f"{path} has `{place}` from a newer evalstrata. Upgrade to read it.") from None


def _checksum(document: dict[str, Any]) -> str:
    # Over the values and not the bytes, so that line endings and YAML formatters do no harm.
    return sha256(json.dumps(document, default=str, skipkeys=True).encode()).hexdigest()

"""Writes YAML that the loader reads back as it was."""

from typing import Any

import yaml

from benchsweep.config.loader import plain_value
from benchsweep.config.values import WrittenBoolean, WrittenFloat, written


class _Dumper(yaml.SafeDumper):
    def represent_written(self, value: WrittenFloat | WrittenBoolean) -> yaml.Node:
        text = written(value)
        return self.represent_scalar(self.resolve(yaml.ScalarNode, text, (True, False)), text)

    def represent_text(self, text: str) -> yaml.Node:
        is_text = type(plain_value(text)) is str
        return self.represent_scalar("tag:yaml.org,2002:str", text, None if is_text else "'")


_Dumper.add_representer(WrittenFloat, _Dumper.represent_written)
_Dumper.add_representer(WrittenBoolean, _Dumper.represent_written)
_Dumper.add_representer(str, _Dumper.represent_text)


def as_yaml(data: Any) -> str:
    return yaml.dump(
        data, Dumper=_Dumper, sort_keys=False, default_flow_style=None, allow_unicode=True
    )

"""Prints the config's JSON Schema: `python -m benchsweep.config.schema`."""

import json

from benchsweep.config.models import Config


def schema_text() -> str:
    dialect = {"$schema": "https://json-schema.org/draft/2020-12/schema"}
    return json.dumps(dialect | Config.model_json_schema(), indent=2) + "\n"


if __name__ == "__main__":
    print(schema_text(), end="")

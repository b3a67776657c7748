"""Checks calls and objects against the Bot API in machine-readable form.

The file is api.json of PaulSonOfLars/telegram-bot-api-spec; BOT_API_SPEC holds its path.
"""

import functools
import json
import os
import re
from pathlib import Path

from bot.demo.methods import Upload

PLAIN_TYPES = {
    "Integer": (int,),
    "Float": (int, float),
    "String": (str,),
    "Boolean": (bool,),
    "True": (bool,),
    "InputFile": (Upload,),
}
FIXED_VALUE = re.compile(r'(?:must be |always ")(\w+)"?$')


def from_environment():
    """Return the spec that BOT_API_SPEC names, or None if that is not set."""
    path = os.environ.get("BOT_API_SPEC")
    return _load(path) if path else None


@functools.cache
def _load(path):
    return Spec(json.loads(Path(path).read_text(encoding="utf-8")))


class Spec:
    """The Bot API's methods and types, to check calls and results against.

    Each check returns a list of problems, which is empty if there are none.
    """

    def __init__(self, document):
        self._methods = {name.lower(): method for name, method in document["methods"].items()}
        self._types = document["types"]

    def check_call(self, method, params):
        if method.lower() not in self._methods:
            return [f"{method} is no method"]
        attached = re.findall(r"attach://(\w+)", str(params.get("media")))
        fields = {name: value for name, value in params.items() if name not in attached}
        return self._check_fields(fields, self._methods[method.lower()], method)

    def check_result(self, method, result):
        return self.check(result, self._methods[method.lower()]["returns"], f"result of {method}")

    def check(self, value, types, path):
        """Return the problems of a value as whichever of these types it fits best.

        `path` names the value in the texts of the problems.
        """
        attempts = []
        for name in types:
            attempts.append(self._check_as(value, name, path))
            if not attempts[-1]:
                break
        return min(attempts, key=len)

    def _check_as(self, value, name, path):
        if name in PLAIN_TYPES:
            if type(value) in PLAIN_TYPES[name]:
                return []
        elif name.startswith("Array of "):
            if isinstance(value, list):
                inner = name.removeprefix("Array of ")
                return [p for item in value for p in self._check_as(item, inner, f"{path}[]")]
        elif "subtypes" in self._types[name]:
            return self.check(value, self._types[name]["subtypes"], path)
        elif isinstance(value, dict):
            return self._check_fields(value, self._types[name], path)
        return [f"{path} is no {name}: {value!r}"]

    def _check_fields(self, values, definition, path):
        fields, required, fixed = self._digest(definition)
        problems = [f"{path}.{name} is missing" for name in required if name not in values]
        for name, value in values.items():
            if name not in fields:
                problems.append(f"{path}.{name} is unknown")
            elif fixed.get(name, value) != value:
                problems.append(f"{path}.{name} must be {fixed[name]}")
            else:
                problems += self.check(value, fields[name], f"{path}.{name}")
        return problems

    @staticmethod
    def _digest(definition):
        """Return a definition's types by field, its required fields and its fixed values.

        The result is cached in the definition.
        """
        if "digest" not in definition:
            fields = definition.get("fields", [])
            tags = [f for f in fields if f["name"] in ("type", "status")]
            definition["digest"] = (
                {f["name"]: f["types"] for f in fields},
                [f["name"] for f in fields if f["required"]],
                {f["name"]: m[1] for f in tags if (m := FIXED_VALUE.search(f["description"]))},
            )
        return definition["digest"]

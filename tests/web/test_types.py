"""Compares the server's requests, replies and views with the page's, in types.js.

Both sides are reduced to one form. A union is a text such as `null | number`, with its members
sorted and its aliases spelt out. An object is a dict of such texts by field name, in which the
name of an optional field is in square brackets, as JSDoc writes it.
"""

import inspect
import json
import re
from types import NoneType, UnionType
from typing import Literal, Union, get_args, get_origin, get_type_hints

import msgspec
import pytest
from msgspec import Struct, UnsetType

from bot.play import race_state, rules
from bot.puzzle.board import SIZES
from bot.puzzle.lessons import LessonName
from bot.web import protocol, view_types
from bot.web.session import Session
from bot.web.site import STATIC
from storage import schema

ALIASES = {
    "Size": view_types.Size,
    "Status": schema.Status,
    "Ranking": rules.Ranking,
    "Part": race_state.Part,
    "ShareKind": protocol.ShareKind,
    "LessonName": LessonName,
    "FixedView": view_types.FixedView,
    "Verb": protocol.Verb,
    "Request": protocol.Request,
    "Reply": protocol.Reply,
    "View": view_types.View,
    "Push": protocol.Push,
}
PLAIN_TYPES = {str: "string", int: "number", float: "number", bool: "boolean", NoneType: "null"}


def union(members):
    """Return the text of a union of types, with its members sorted."""
    return " | ".join(sorted(members))


# The server's side


def server_types():
    """Return every type that the server has on the wire, by name."""
    types = {name: describe(hint) for name, hint in ALIASES.items()}
    for module in (protocol, view_types):
        for name, value in inspect.getmembers(module, inspect.isclass):
            is_defined_here = value.__module__ == module.__name__
            if is_defined_here and issubclass(value, Struct) and not name.startswith("_"):
                assert name not in types, f"the server has two types called {name}"
                types[name] = describe_struct(value)
    return types | {"Replies": describe_replies()}


def describe(hint):
    """Return a Python type as JSDoc would write the type of its JSON."""
    origin, parts = get_origin(hint), get_args(hint)
    if origin is Literal:
        return union(json.dumps(value) for value in parts)
    if origin in (Union, UnionType):
        return union(member for part in parts for member in members_of(part))
    if origin is list or (origin is tuple and parts[-1] is Ellipsis):
        return f"Array<{describe(parts[0])}>"
    if origin is tuple:
        return f"[{', '.join(map(describe, parts))}]"
    if origin is dict:
        return f"Record<{', '.join(map(describe, parts))}>"
    return hint.__name__ if issubclass(hint, Struct) else PLAIN_TYPES[hint]


def members_of(hint):
    """Return the JSDoc types that a Python type adds to a union. UNSET adds none."""
    return [] if hint is UnsetType else split(describe(hint), "|")


def describe_struct(struct):
    """Return the fields of a Struct's JSON, including its tag.

    The page may leave out a request's field that has a default. The server leaves out only a
    field that is UNSET, and sends any other default.
    """
    config, hints = struct.__struct_config__, get_type_hints(struct)
    assert not (config.omit_defaults or config.array_like), "this test can't describe that JSON"
    fields = {config.tag_field: json.dumps(config.tag)} if config.tag else {}
    for field in msgspec.structs.fields(struct):
        hint = hints[field.name]
        if struct in get_args(protocol.Request):
            is_optional = not field.required
        else:
            is_optional = UnsetType in get_args(hint)
        fields[f"[{field.encode_name}]" if is_optional else field.encode_name] = describe(hint)
    return fields


def describe_replies():
    """Return the reply to each type of request, as the signatures of their handlers give it."""
    # A hello is answered before there is a session.
    replies = {"hello": describe(protocol.HelloReply)}
    for name, handler in inspect.getmembers(Session, inspect.isfunction):
        if name.startswith("_on_"):
            hints = get_type_hints(handler)
            replies[hints["request"].__struct_config__.tag] = describe(hints["return"])
    return replies


# The page's side


def page_types():
    """Return every typedef in types.js, by name."""
    comments = re.findall(r"/\*\*.*?\*/", (STATIC / "types.js").read_text("utf-8"), re.DOTALL)
    aliases, objects = {}, {}
    for comment in comments:
        typedefs = re.findall(r"@typedef \{([^{}\n]+)\} (\w+)", comment)
        properties = re.findall(r"@property \{([^{}\n]+)\} (\w+|\[\w+\])", comment)
        is_all_read = len(re.findall(r"@\w+", comment)) == len(typedefs) + len(properties)
        assert is_all_read and len(typedefs) == 1, f"this test can't read {comment}"
        written, name = typedefs[0]
        if written == "object":
            objects[name] = properties
        else:
            aliases[name] = written
    types = {name: normalise(written, aliases) for name, written in aliases.items()}
    for name, properties in objects.items():
        types[name] = {field: normalise(written, aliases) for written, field in properties}
    return types


def normalise(written, aliases):
    """Return a JSDoc type with its aliases spelt out, unions sorted and arrays as `Array<T>`."""

    def each_of(text, separator):
        return [normalise(part, aliases) for part in split(text, separator)]

    if len(split(written, "|")) > 1:
        return union(member for part in each_of(written, "|") for member in split(part, "|"))
    if written.endswith("[]"):
        return f"Array<{normalise(written.removesuffix('[]'), aliases)}>"
    if found := re.fullmatch(r"\((.*)\)", written):
        return normalise(found[1], aliases)
    if found := re.fullmatch(r"(\[|\w+<)(.*)(\]|>)", written):
        opening, inside, closing = found.groups()
        return opening + ", ".join(each_of(inside, ",")) + closing
    return normalise(aliases[written], aliases) if written in aliases else written


def split(text, separator):
    """Split a type at each separator that is outside all brackets."""
    parts, depth = [""], 0
    for character in text:
        if character in "[<(":
            depth += 1
        elif character in "]>)":
            depth -= 1
        if character == separator and depth == 0:
            parts.append("")
        else:
            parts[-1] += character
    return [part.strip() for part in parts]


# The comparison


@pytest.fixture(scope="module")
def page():
    return page_types()


@pytest.fixture(scope="module")
def server():
    return server_types()


def test_the_server_and_the_page_have_types_of_the_same_names(server, page):
    assert set(server) == set(page)


def test_each_type_is_the_same_on_the_server_and_the_page(server, page):
    for name in sorted(server.keys() & page.keys()):
        assert server[name] == page[name], f"{name} differs: the server's is on the left"


def test_every_request_has_its_reply_listed(page):
    requests = {request.__struct_config__.tag for request in get_args(protocol.Request)}
    assert set(page["Replies"]) == requests


def test_the_wire_carries_every_size_of_board():
    assert get_args(view_types.Size) == SIZES

"""Small random changes to good input, which get deeper into a parser than noise does."""

ODD_TEXTS = [
    *("", " ", "0", "-1", "007", "1e3", "٣", "４", "²", "9" * 19, "9" * 70, "\0", "\n", "\u202e"),
    *("<b>", "&amp;", "{0}", "%s", "'", '"', "../..", ":", "@", "/", "💥", "İ", "中文", "None"),
]
ODD_VALUES = [None, True, 0, -1, 2**31, 2**63, 1.5, [], [None], {}, {"id": 1}, "\ud800", *ODD_TEXTS]


def mutate_fields(rng, fields, vocabulary=()):
    """Return a copy of a list of texts, with a random insertion, replacement or deletion."""
    fields, at = list(fields), rng.randrange(len(fields) + 1)
    new = rng.choice(rng.choice([ODD_TEXTS, vocabulary or ODD_TEXTS]))
    fields[at : at + rng.randrange(2)] = [new] * rng.choice([0, 1, 1, 1, 2])
    return fields


def mutate_bytes(rng, data):
    """Return a copy of some bytes, with a random stretch replaced by up to two random bytes."""
    at = rng.randrange(len(data))
    end = rng.choice([at, at + 1, at + 8, len(data)])
    return data[:at] + rng.randbytes(rng.randrange(3)) + data[end:]


def mutate_json(rng, value):
    """Return a copy of a JSON value with one part, at any depth, replaced or left out."""
    if not (isinstance(value, dict | list) and value) or rng.random() < 0.05:
        return rng.choice(ODD_VALUES)
    copy = value.copy()
    key = rng.choice(list(value) if isinstance(value, dict) else range(len(value)))
    if rng.random() < 0.15:
        del copy[key]
    else:
        copy[key] = mutate_json(rng, value[key])
    return copy

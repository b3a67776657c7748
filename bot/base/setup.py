"""The error for a bad setup, and a test for local URLs, which any part of the bot may use."""

import re
from urllib.parse import urlsplit


class SetupError(Exception):
    """The error for a problem that the operator must fix, such as a bad setting.

    Its message is shown to the operator as it is, so it is one plain sentence with no secrets.
    """


def is_loopback(url: str) -> bool:
    """Tell whether a URL's host is this machine: localhost or a loopback address."""
    return bool(re.fullmatch(r"localhost|::1|127(\.\d+){3}", urlsplit(url).hostname or ""))

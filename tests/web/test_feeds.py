"""Tests of the names by which workers tell each other that a feed has changed."""

from typing import get_args

import pytest

from bot.web import feeds
from bot.web.feeds import Feed, FeedKind


@pytest.mark.parametrize("kind", get_args(FeedKind))
def test_a_feed_is_named_by_its_kind_and_its_id(kind):
    assert feeds.write(Feed(kind, 12)) == f"{kind} 12"
    assert feeds.parse(f"{kind} 12") == Feed(kind, 12)


def test_a_kind_of_feed_from_a_later_release_is_ignored():
    assert feeds.parse("league 2027-W03") is None

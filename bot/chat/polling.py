"""Long polling. Asking for a batch acknowledges the last, so that one is stored first."""

import asyncio
from functools import partial

from bot.chat.api import persist
from bot.chat.inbox import Inbox
from bot.chat.setup import Setup


async def poll(setup: Setup, inbox: Inbox) -> None:
    await persist(setup.api.delete_webhook, setup.hearing)
    setup.hearing.confirm()
    offset = None
    while True:
        updates = await persist(partial(setup.api.poll, offset), setup.hearing)
        setup.hearing.confirm()
        await asyncio.gather(*map(inbox.receive, updates))
        # Never the highest id seen: after a quiet week, ids start again anywhere.
        offset = updates[-1]["update_id"] + 1 if updates else None

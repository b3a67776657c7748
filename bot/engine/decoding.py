"""Decodes players' photos, from either front end, one at a time and in the order of arrival."""

import asyncio
from concurrent.futures import ThreadPoolExecutor

from bot.pictures.decoder import Decoder
from bot.pictures.intake import BadPicture, Cuts, Flaw

# Decoding one photo may take this long. That is over twice what the largest files need, yet short
# enough not to keep the next photo waiting long.
LONGEST_DECODING_S = 6

_DECODER = Decoder(LONGEST_DECODING_S)
_DECODER_THREAD = ThreadPoolExecutor(1, "decoder")


async def decode(content: bytes, position: float | None = None) -> Cuts:
    """Decode an image file and cut squares from it, as `intake.cut` does, in a child process.

    If that process dies, the file gets one more try, behind the photos that are waiting.
    """
    run = asyncio.get_running_loop().run_in_executor
    try:
        return await run(_DECODER_THREAD, _DECODER.cut, content, position)
    except BadPicture as refusal:
        if refusal.reason is not Flaw.DECODER_FAILED:
            raise
    return await run(_DECODER_THREAD, _DECODER.cut, content, position)

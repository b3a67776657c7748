"""Comments of rotating length: Telegram throttles a run of uploads that are equal in size."""

from itertools import count

_LENGTHS = 1021
_calls = count()


def filler() -> bytes:
    return b" " * (1 + next(_calls) % _LENGTHS)


def pad_jpeg(jpeg: bytes) -> bytes:
    text = filler()
    header_end = 4 + int.from_bytes(jpeg[4:6])  # The JFIF segment has to stay first.
    return jpeg[:header_end] + b"\xff\xfe" + (len(text) + 2).to_bytes(2) + text + jpeg[header_end:]


def pad_gif(gif: bytes) -> bytes:
    text = filler()
    blocks = (text[start : start + 255] for start in range(0, len(text), 255))
    comment = b"".join(len(block).to_bytes() + block for block in blocks)
    return gif[:-1] + b"!\xfe" + comment + b"\0" + gif[-1:]

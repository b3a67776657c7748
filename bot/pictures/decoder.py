"""A decoder process: `python -m bot.pictures.decoder NICENESS`.

In come a line with a file's size and then the file; out goes its square, as one line of base64.
"""

import os
import sys
from base64 import b64encode
from contextlib import suppress

from bot.pictures.intake import BadPicture, to_square

if __name__ == "__main__":
    if sys.platform != "win32":
        os.nice(int(sys.argv[1]))
    data = sys.stdin.buffer.read(int(sys.stdin.buffer.readline()))
    with suppress(BadPicture):  # The header was checked before, so no answer means "damaged".
        print(b64encode(to_square(data, may_hand_over=False)).decode(), flush=True)

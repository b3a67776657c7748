"""`python -m bot.pictures.decoder`: a file on standard input, its square on standard output.

The header has been checked already, so any failure here, a crash too, means a damaged file.
"""

import os
import sys

from bot.pictures.intake import to_square

if __name__ == "__main__":
    if sys.platform != "win32":
        os.nice(10)
    sys.stdout.buffer.write(to_square(sys.stdin.buffer.read(), may_hand_over=False))

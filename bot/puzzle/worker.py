"""A solver process: `python -m bot.puzzle.worker NICENESS`.

Each line in is JSON for `[board, effort]`, and each line out for `[path, is_fewest]`. It ends when
its input does, so it never outlives its parent by more than one search.
"""

import json
import os
import signal
import sys

from bot.puzzle.notation import read_board
from bot.puzzle.solver import Effort, solve


def main(niceness: int) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if sys.platform != "win32":
        signal.signal(signal.SIGPIPE, signal.SIG_DFL)  # With the parent gone, end quietly.
        os.nice(niceness)
    for line in sys.stdin:
        board, effort = json.loads(line)
        solution = solve(read_board(board), Effort(effort))
        print(json.dumps([solution.path, solution.is_fewest]), flush=True)


if __name__ == "__main__":
    main(int(sys.argv[1]))

"""The solver's child process, which is run as `python -m bot.puzzle.worker NICENESS`.

Each line of input is the JSON `[board, effort]`, and each line of output is `[path, is_fewest]`.
The process ends when its input does, so it never outlives its parent by more than one search.
"""

import json
import os
import signal
import sys

from bot.puzzle.notation import read_board
from bot.puzzle.solver import Effort, solve


def main(niceness: int) -> None:
    """Solve each board that arrives on standard input, and print its solution."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if sys.platform != "win32":
        # If the parent has gone, writing to it ends this process with no traceback.
        signal.signal(signal.SIGPIPE, signal.SIG_DFL)
        os.nice(niceness)
    for line in sys.stdin:
        board, effort = json.loads(line)
        solution = solve(read_board(board), Effort(effort))
        print(json.dumps([solution.path, solution.is_fewest]), flush=True)


if __name__ == "__main__":
    main(int(sys.argv[1]))

"""Second opinions, by other methods than the source's."""

from bot.puzzle.board import Board, reverse


def wander(size, moves, rng, *, turns_back=True):
    """A board that is solvable because legal moves led to it, and those moves."""
    board, path = Board.solved(size), ""
    for _ in range(moves):
        arrows = [arrow for arrow in "LUDR" if board.tile_for(arrow)]
        onward = [arrow for arrow in arrows if turns_back or arrow != reverse(path[-1:])]
        path += rng.choice(onward or arrows)
        board = board.play(path[-1])
    return board, path


def has_solvable_parity(board):
    """Read the grid as a snake: no move changes the parity of the tiles' order along it."""
    size, last = board.size, board.size**2
    if sorted(board.cells[-2:]) != [0, last] and board.cells[-1] != last:
        return False

    def snake(cells):
        rows = [cells[row * size : (row + 1) * size][:: (-1) ** row] for row in range(size)]
        return [tile for row in rows for tile in row if tile not in (0, last)]

    order, swaps = snake(board.cells), 0
    for index, tile in enumerate(snake(range(1, last + 1))):
        if (found := order.index(tile)) != index:
            order[found], order[index] = order[index], tile
            swaps += 1
    return swaps % 2 == 0


def manhattan(board):
    homes = {tile: divmod(tile - 1, board.size) for tile in board.cells if tile}
    places = {tile: board.place(index) for index, tile in enumerate(board.cells)}
    return sum(abs(a - b) for tile in homes for a, b in zip(homes[tile], places[tile], strict=True))


def fewest_moves(board):
    """Breadth-first from both ends until they meet; quick up to about 20 moves."""
    near, far, moves = {board}, {Board.solved(board.size)}, 0
    before_near, before_far = set(), set()
    while not near & far:
        onward = {each.play(arrow) for each in near for arrow in "LUDR" if each.tile_for(arrow)}
        near, far, before_near, before_far = far, onward - before_near, before_far, near
        moves += 1
    return moves

"""Whole schedules for small fields, where a round drawn with no plan can spoil a later one.

The first round's tables are laid out as a grid: a column for each table, and a row for each chair.
A later round shifts each row by a step of its own, and reads off the columns again. The steps
below were found by search. No two rows are ever the same distance apart twice, so nobody meets
anybody twice.
"""

from collections.abc import Sequence

from manille.domain.tournaments.draw.lot import Lot

# By the number of tables: a word for each later round, and in it a digit for each row.
_STEPS = {
    4: "0123 0231 0312",
    5: "0123 0241 0314 0432",
    6: "0123 0241 0415 0532",
    7: "0123 0246 0362 0415 0531 0654",
    8: "0123 0246 0365 0437 0514 0671 0752",
    10: "0123 0215 0357 0492 0584 0631 0849 0976",
}
_BY_XOR = (4, 8)  # adding leaves too few rounds for these


def later_rounds(first: Sequence[Sequence[str]], lot: Lot) -> list[list[list[str]]]:
    """Rounds that repeat no meeting of `first` or of each other. There may be none."""
    size = len(first)
    grid = [lot.shuffled(table) for table in lot.shuffled(first)]

    def shifted(column: int, step: int) -> int:
        return column ^ step if size in _BY_XOR else (column + step) % size

    rounds = [
        [
            [grid[shifted(column, int(step))][row] for row, step in enumerate(steps)]
            for column in range(size)
        ]
        for steps in _STEPS.get(size, "").split()
    ]
    if size in _BY_XOR:  # those of one row have yet to meet, and they make up whole tables
        rows = [person for row in zip(*grid, strict=True) for person in row]
        rounds.append([rows[place : place + 4] for place in range(0, len(rows), 4)])
    return rounds

"""The names of the messages and jobs that play asks for. They are stored, so they never change."""

BOARD = "board"
CARD = "card"
PODIUM = "podium"
NUDGE = "nudge"
CROWDED = "crowded"

TURN_CLOCK = "turn_clock"
RACE_CLOCK = "race_clock"
PLAN = "plan"
PAR = "par"
PHOTO = "photo"
PRUNE = "prune"

"""This module defines the Prometheus metrics that the bot reports at /metrics."""

from prometheus_client import Counter, Gauge, Histogram

_BUCKETS = (0.005, 0.01, 0.025, 0.05, 0.1, 0.15, 0.25, 0.5, 1, 1.5, 2.5, 4, 8, 15, 30, 60)

TAPS = Counter("slidebot_taps", "Button presses received")
SLIDES = Counter("slidebot_app_slides", "Slides stored from the app")
SOCKETS = Gauge("slidebot_app_sockets", "Open sockets of the app")
SOCKETS_ALLOWED = Gauge("slidebot_app_sockets_allowed", "Sockets that the worker can hold")
SOCKETS_REFUSED = Counter("slidebot_app_sockets_refused", "Sockets refused by a full worker")
FLOOD_WAITS = Counter("slidebot_flood_waits", "Calls refused with 429, or held", ["how"])
ERRORS = Counter("slidebot_errors", "Failures, by the part that met them", ["part"])
TOAST_DELAY = Histogram("slidebot_toast_seconds", "From a press to its answer", buckets=_BUCKETS)
BOARD_LAG = Histogram("slidebot_board_lag_seconds", "From a change to its edit", buckets=_BUCKETS)
RENDER_TIME = Histogram("slidebot_render_seconds", "Drawing one picture", buckets=_BUCKETS)
SOLVER_TIME = Histogram("slidebot_solver_seconds", "Waiting for one solution", buckets=_BUCKETS)

# These series are created at zero, because a monitor would miss a first count that began at one.
FLOOD_WAITS.labels("refused")
FLOOD_WAITS.labels("held")

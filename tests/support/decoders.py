"""Faults to give the child process of a `Decoder`. Each lasts until its monkeypatch is undone."""

import sys

from bot.base.processes import Child


def _run(monkeypatch, decoder, code):
    """Have a decoder run this Python code in place of its usual child process."""
    child = Child("bot.pictures.decoder", 0)
    child._command = ["-c", code]
    monkeypatch.setattr(decoder, "_child", child)


def killed(monkeypatch, decoder):
    """Have a decoder's child process be killed as soon as it is asked for anything."""
    _run(monkeypatch, decoder, "import os; input(); os.kill(os.getpid(), 9)")


def slow(monkeypatch, decoder):
    """Have a decoder's child process hang, and shorten the decoder's time limit."""
    _run(monkeypatch, decoder, "import time; time.sleep(60)")
    monkeypatch.setattr(decoder, "_limit_s", 0.2)


def unstartable(monkeypatch, decoder):
    """Have a decoder fail to start its child process."""
    _run(monkeypatch, decoder, "")
    monkeypatch.setattr(sys, "executable", "/nowhere/python")


def without_heic(monkeypatch, decoder):
    """Have a decoder's child process run as if HEIC support were not installed."""
    start = "from bot.pictures.decoder import main; main(0)"
    _run(monkeypatch, decoder, f"import sys; sys.modules['pillow_heif'] = None; {start}")

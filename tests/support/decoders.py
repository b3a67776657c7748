"""Faults of a `Decoder`'s child. Each lasts until its monkeypatch is undone."""

import sys

from bot.base.processes import Child


def _run(monkeypatch, decoder, code):
    child = Child("bot.pictures.decoder", 0)
    child._command = ["-c", code]
    monkeypatch.setattr(decoder, "_child", child)


def killed(monkeypatch, decoder):
    _run(monkeypatch, decoder, "import os; input(); os.kill(os.getpid(), 9)")


def slow(monkeypatch, decoder):
    _run(monkeypatch, decoder, "import time; time.sleep(60)")
    monkeypatch.setattr(decoder, "_limit_s", 0.2)


def unstartable(monkeypatch, decoder):
    _run(monkeypatch, decoder, "")
    monkeypatch.setattr(sys, "executable", "/nowhere/python")


def without_heic(monkeypatch, decoder):
    start = "from bot.pictures.decoder import main; main(0)"
    _run(monkeypatch, decoder, f"import sys; sys.modules['pillow_heif'] = None; {start}")

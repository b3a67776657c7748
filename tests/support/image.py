"""Builds the Dockerfile with buildah, which needs no Docker engine and no registry."""

import json
import os
import shutil
import subprocess
import sys
import tomllib
from contextlib import asynccontextmanager, suppress

import psutil

from tests.support.processes import Process, environment

TOOLS = ("buildah", "mmdebstrap")
# The image's pip takes its packages from a folder, so the build needs no network.
PIP_CONFIG = "[global]\\nno-index = true\\nfind-links = /wheels\\n"


def has_tools():
    return all(map(shutil.which, TOOLS))


class Image:
    """The project's image, with Debian and its Python standing in for the official Python image.

    Everything is kept in `folder`. A container has the image's files, user and environment, but
    shares this host's network and processes.
    """

    def __init__(self, context, folder, **build_arguments):
        self._folder = folder
        self._buildah = ["buildah", "--storage-driver", "vfs"]
        self._buildah += ["--root", folder / "storage", "--runroot", folder / "run"]
        self._run(
            *("build", "--isolation", "chroot", "--format", "docker", "--tag", "slidebot"),
            *("--from", self._make_base(), "--volume", f"{self._fetch_wheels(context)}:/wheels:ro"),
            *(f"--build-arg={name}={value}" for name, value in build_arguments.items()),
            context,
        )
        config = json.loads(self._run("inspect", "--type", "image", "slidebot"))["Docker"]["config"]
        self.entrypoint, self.healthcheck = config["Entrypoint"], config["Healthcheck"]["Test"][1:]
        self._container = self._run("from", "slidebot")

    @asynccontextmanager
    async def running(self, *command, **settings):
        """Run a command in the container during this block, and yield buildah's process."""
        options = ["--isolation=chroot", *(f"--env={k}={v}" for k, v in settings.items())]
        whole = [*self._buildah, "run", *options, self._container, "--", *command]
        async with await Process.start(whole, self._folder, environment()) as buildah:
            try:
                yield buildah
            finally:
                # Kill buildah's children, because killing only buildah would leave them running.
                with suppress(psutil.NoSuchProcess):
                    for each in psutil.Process(buildah.pid).children(recursive=True):
                        each.kill()

    def _run(self, *arguments):
        # Leave out this host's settings for pip, which buildah would pass on to the build.
        env = {name: value for name, value in os.environ.items() if not name.startswith("PIP_")}
        return subprocess.check_output([*self._buildah, *arguments], text=True, env=env).strip()

    def _make_base(self):
        """Make an image of Debian 12 with its Python 3.11, and return the image's id."""
        container = self._run("from", "scratch")
        # Add libstdc++ for NumPy. The official image already has it, as a dependency of apt.
        subprocess.run(
            [
                *("mmdebstrap", "--quiet", "--variant=essential", "--skip=check/empty"),
                "--include=python3-venv,python-is-python3,libstdc++6",
                f"--customize-hook=printf '{PIP_CONFIG}' > $1/etc/pip.conf",
                *("bookworm", self._run("mount", container)),
            ],
            check=True,
        )
        self._run("config", "--env", "PATH=/usr/local/bin:/usr/bin:/bin", container)
        return self._run("commit", "--quiet", "--rm", container)

    def _fetch_wheels(self, context):
        """Download the locked packages and the build backend, and return their folder."""
        wheels = self._folder / "wheels"
        download = [sys.executable, "-m", "pip", "download", "--quiet", "--dest", wheels]
        download += ["--python-version", "3.11", "--only-binary", ":all:"]
        locks = [f"-r{context}/requirements/{name}.txt" for name in ("run", "postgres", "heic")]
        project = tomllib.loads((context / "pyproject.toml").read_text())
        for wanted in (locks, project["build-system"]["requires"]):
            subprocess.run([*download, *wanted], check=True)
        return wheels

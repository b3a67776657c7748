"""Carries out a Dockerfile's instructions without Docker."""

import json
import re
import shutil
import subprocess
from pathlib import Path
from string import Template


class Image:
    """A Dockerfile carried out on this host, with /app and /data as folders in `root`."""

    def __init__(self, context, root, env, **build_arguments):
        """Build the image from the Dockerfile in the folder `context`.

        `env` stands for the base image's environment, so its PATH must have a `python`.
        """
        self.env, self._context, self._root = dict(env), context, root
        self._arguments, self._given = {}, build_arguments
        text = re.sub(r"(?m)^#.*\n|\\\n", "", (context / "Dockerfile").read_text())
        text = re.sub(r"(?<=[ =])(?=/(app|data)\b)", str(root), text)
        for line in filter(None, text.splitlines()):
            self._follow(*line.split(" ", 1))

    def _follow(self, instruction, rest):
        match instruction:
            case "ARG":
                name, default = rest.split("=")
                self._arguments[name] = self._given.get(name, default)
            case "WORKDIR":
                self.folder = Path(rest)
                self.folder.mkdir(parents=True)
            case "COPY":
                self._copy(*rest.split())
            case "RUN":
                env = self.env | self._arguments
                subprocess.run(rest, shell=True, check=True, cwd=self.folder, env=env, umask=0o022)
            case "ENV":
                pairs = Template(rest).substitute(self.env).split()
                self.env |= dict(pair.split("=") for pair in pairs)
            case "USER":
                user, group = map(int, rest.split(":"))
                self.identity = {"user": user, "group": group, "extra_groups": []}
            case "HEALTHCHECK":
                self.healthcheck = json.loads(rest.partition("CMD")[2])
            case "ENTRYPOINT":
                self.entrypoint = json.loads(rest)
            case _:
                assert instruction in ("FROM", "VOLUME", "EXPOSE"), instruction

    def _copy(self, *names):
        """Carry out a COPY instruction, and fail if .dockerignore would leave a source out."""
        *sources, target = names
        ignored = (self._context / ".dockerignore").read_text().splitlines()
        for name in sources:
            assert f"!{name}" in ignored, f".dockerignore leaves out {name}"
            if (source := self._context / name).is_dir():
                shutil.copytree(source, self.folder / target)
            else:
                (self.folder / target).mkdir(exist_ok=True)
                shutil.copy(source, self.folder / target)

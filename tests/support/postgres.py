"""A PostgreSQL server in a temporary folder, and throwaway databases on it or on any other.

`python -m tests.support.postgres COMMAND...` starts such a server, and runs the command with
TEST_POSTGRES_URL set to its address.
"""

import os
import secrets
import shutil
import subprocess
import sys
import tempfile
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil
import psycopg
import sqlalchemy as sa

VARIABLE = "TEST_POSTGRES_URL"


class Server:
    """A temporary PostgreSQL server, which listens on a socket in its own folder and on no port."""

    def __enter__(self):
        self._folder = Path(tempfile.mkdtemp(prefix="slidebot-postgres-"))
        # PostgreSQL refuses to run as root.
        self._user = "nobody" if os.geteuid() == 0 else None
        if self._user:
            shutil.chown(self._folder, self._user)
        self.url = f"postgres://slidebot@/postgres?host={self._folder}"
        self._run("initdb", "-U", "slidebot", "-A", "trust", "-E", "UTF8", "--no-locale", "-N")
        self.start()
        return self

    def __exit__(self, *exception):
        if (self._folder / "data" / "postmaster.pid").exists():
            self.stop()
        shutil.rmtree(self._folder)

    def start(self):
        options = f"-k {self._folder} -c listen_addresses= -c fsync=off"
        self._run("pg_ctl", "start", "-o", options, "-l", "log")

    def stop(self):
        """Stop the server as a crash would, with no checkpoint and no notice to its clients."""
        self._run("pg_ctl", "stop", "-m", "immediate")

    @contextmanager
    def frozen(self):
        """Suspend the server's processes in this block, while their connections stay open."""
        server = psutil.Process(int((self._folder / "data/postmaster.pid").read_text().split()[0]))
        server.suspend()
        for child in (children := server.children()):
            with suppress(psutil.NoSuchProcess):
                child.suspend()
        try:
            yield
        finally:
            for process in (server, *children):
                with suppress(psutil.NoSuchProcess):
                    process.resume()

    @contextmanager
    def locked(self):
        """Hold an exclusive lock on the table of games in this block."""
        with psycopg.connect(self.url) as connection:
            connection.execute("LOCK TABLE games")
            yield

    @contextmanager
    def read_only(self):
        """Make the server refuse every write in this block."""
        with psycopg.connect(self.url, autocommit=True) as connection:

            def switch(value):
                connection.execute(f"ALTER SYSTEM SET default_transaction_read_only = {value}")
                connection.execute("SELECT pg_reload_conf()")
                while connection.execute("SHOW transaction_read_only").fetchone() != (value,):
                    pass

            switch("on")
            yield
            switch("off")

    def _run(self, name, *arguments):
        command = [_program(name), "-D", "data", *arguments]
        subprocess.run(
            command, cwd=self._folder, user=self._user, check=True, stdout=subprocess.DEVNULL
        )


def is_installed():
    return bool(_find("initdb"))


def _program(name):
    return _find(name) or sys.exit(f"{name} was not found: install PostgreSQL.")


def _find(name):
    # Debian keeps the server's programs off PATH.
    return shutil.which(name) or max(Path("/usr/lib/postgresql").glob(f"*/bin/{name}"), default="")


@contextmanager
def new_database(server_url, copy_of=None):
    """Create a database for this block, and yield its URL.

    The database is empty, unless `copy_of` is the URL of another to copy.
    """
    name = f"slidebot_test_{secrets.token_hex(6)}"
    template = f"TEMPLATE {sa.make_url(copy_of).database}" if copy_of else ""
    _execute(server_url, f"CREATE DATABASE {name} {template}")
    try:
        yield sa.make_url(server_url).set(database=name).render_as_string(hide_password=False)
    finally:
        _execute(server_url, f"DROP DATABASE {name} WITH (FORCE)")


def _execute(url, statement):
    with psycopg.connect(url, autocommit=True) as connection:
        connection.execute(statement)


if __name__ == "__main__":
    with Server() as server:
        sys.exit(subprocess.call(sys.argv[1:], env=os.environ | {VARIABLE: server.url}))

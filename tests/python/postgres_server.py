"""A real PostgreSQL in a temporary folder, for tests and benchmarks."""

import os
import shutil
import subprocess
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import psycopg

PORT = 5432  # only names the socket file: the server listens on no network address
ROLE = DATABASE = "postgres"


@dataclass(frozen=True)
class PostgresServer:
    socket_dir: Path

    def connect(self) -> psycopg.Connection:
        return psycopg.connect(host=str(self.socket_dir), port=PORT, user=ROLE, dbname=DATABASE, autocommit=True)

    def dbt_output(self, schema: str = "public") -> dict[str, object]:
        """The entry for this server under `outputs` in a profiles.yml."""
        return {
            "type": "postgres",
            "host": str(self.socket_dir),
            "port": PORT,
            "user": ROLE,
            "password": "",
            "dbname": DATABASE,
            "schema": schema,
        }


@contextmanager
def postgres_server(settings: Mapping[str, str] | None = None) -> Iterator[PostgresServer]:
    """Run an empty C.UTF-8 server until the block ends. `settings` go into postgresql.conf."""
    # Not pytest's tmp_path: the server's user cannot enter it, and a socket's path must be short.
    with tempfile.TemporaryDirectory(prefix="evalstrata-pg-") as name:
        folder = Path(name)
        data = folder / "data"
        _run(folder, "initdb", "-D", data, "-U", ROLE, "-A", "trust", "-E", "UTF8", "--locale=C.UTF-8", "-N")
        config = {"listen_addresses": "", "port": PORT, "unix_socket_directories": folder, "fsync": "off"}
        with (data / "postgresql.conf").open("a") as file:
            file.writelines(f"{key} = '{value}'\n" for key, value in {**config, **(settings or {})}.items())
        _run(folder, "pg_ctl", "start", "-D", data, "-w", "-l", folder / "log")
        try:
            yield PostgresServer(folder)
        finally:
            _run(folder, "pg_ctl", "stop", "-D", data, "-w", "-m", "immediate")


def _run(folder: Path, program: str, *arguments: object) -> None:
    # PostgreSQL refuses to run as root.
    user = "nobody" if os.geteuid() == 0 else None
    if user:
        shutil.chown(folder, user)
    command = [str(part) for part in (_find(program), *arguments)]
    done = subprocess.run(command, cwd=folder, user=user, capture_output=True, text=True)
    if done.returncode:
        log = folder / "log"
        raise RuntimeError(f"{program} failed:\n{done.stderr}{log.read_text() if log.exists() else ''}")


def _find(program: str) -> Path:
    # Debian keeps the server's programs off the PATH, in a folder per major version.
    installed = Path("/usr/lib/postgresql").glob(f"*/bin/{program}")
    found = max(installed, key=lambda path: float(path.parts[-3]), default=None) or shutil.which(program)
    if not found:
        raise RuntimeError(f"PostgreSQL's {program} is missing. On Debian: apt-get install postgresql")
    return Path(found)

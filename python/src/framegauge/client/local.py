"""The installed `framegauge` command, run as a private server."""

import atexit
import contextlib
import json
import os
import shutil
import subprocess
import threading
from pathlib import Path
from typing import ClassVar

from ..errors import FramegaugeError

STOP_SECONDS = 30
LOG_CHARACTERS_SHOWN = 2000


def find_command() -> str:
    if command := shutil.which("framegauge"):
        return command
    raise FramegaugeError(
        "COMMAND_MISSING",
        "The `framegauge` command is not on the PATH. It needs Node 20.19 or later, and ffmpeg. To install it, run "
        "this in a clone of the project: npm ci && npm pack && npm install --global ./framegauge-*.tgz\n"
        "Or name a running server, with server=URL or FRAMEGAUGE_SERVER.",
    )


class LocalPlatform:
    """It starts at the first call, starts again if it dies, and ends with its last client or with this process."""

    _by_folder: ClassVar[dict[Path, "LocalPlatform"]] = {}

    @classmethod
    def at(cls, folder: Path) -> "LocalPlatform":
        """Only one process may use a data folder, so its clients share one."""
        return cls._by_folder.setdefault(folder, cls(folder))

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.environment: dict[str, str] = {}
        self.process: subprocess.Popen[str] | None = None
        self._address = ("", "")
        self._users: set[int] = set()
        self._lock = threading.RLock()

    def locate(self, user: object) -> tuple[str, str]:
        with self._lock:
            self._users.add(id(user))
            if self.process is None or self.process.poll() is not None:
                self._start()
            return self._address

    def release(self, user: object) -> None:
        with self._lock:
            self._users.discard(id(user))
            if not self._users:
                self.stop()

    def stop(self) -> None:
        process, self.process = self.process, None
        atexit.unregister(self.stop)
        if process:
            with process:
                process.terminate()
                with contextlib.suppress(subprocess.TimeoutExpired):
                    process.wait(STOP_SECONDS)
                process.kill()

    def _start(self) -> None:
        self.stop()
        command = [find_command(), "serve", "--private", "--port=0", "--grpc-port=0", f"--data-dir={self.folder}"]
        self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        with open(self.folder / "serve.log", "a+", errors="replace") as log:
            start = log.tell()
            # In its own session it is spared a Ctrl+C, after which an evaluation still has to be cancelled.
            self.process = subprocess.Popen(
                command,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=log,
                text=True,
                env={**os.environ, **self.environment},
                start_new_session=True,
            )
            atexit.register(self.stop)
            try:
                line = self.process.stdout.readline() if self.process.stdout else ""
                if not line:
                    log.seek(start)
                    said = log.read()[-LOG_CHARACTERS_SHOWN:].strip()
                    raise FramegaugeError("START_FAILED", f"`framegauge serve` did not start. {said}")
                address = json.loads(line)
            except BaseException:
                self.stop()
                raise
        self._address = (address["url"], address["key"])

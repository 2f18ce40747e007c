"""The one way from a spec to SVG: vl-convert, in a helper process.

In the caller's own process it would hold the interpreter's lock, hang any child that is forked
later, and abort them both where it can't reserve its address space.
"""

import atexit
import contextlib
import importlib.util
import json
import os
import subprocess
import sys
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path

from reportgen.errors import OutputError
from reportgen.render.charts import worker

# Takes a spec, and gives a function that waits for its SVG.
Renderer = Callable[[str], Callable[[], str]]
Process = subprocess.Popen[bytes]

# A chart takes a twentieth of a second.
MOST_SECONDS = 60
# A helper that has finished is kept, since starting one takes longer than drawing a report.
_idle: list[Process] = []


class RendererError(OutputError):
    """The renderer can't draw. The message says why."""


def _start() -> Process:
    # The caller may have found the library through a path of its own.
    library = importlib.util.find_spec("vl_convert")
    folder = Path(library.origin).parent.parent if library and library.origin else ""
    return subprocess.Popen(
        [sys.executable or "", "-P", worker.__file__, folder],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
    )


def _borrow() -> Process:
    with contextlib.suppress(IndexError):
        while (process := _idle.pop()).poll() is not None:
            _stop(process)
        return process
    return _start()


def _stop(process: Process) -> None:
    """In a forked child this only lets go of the pipes: to it, the helper has ended already."""
    process.kill()
    process.wait()
    for pipe in filter(None, (process.stdin, process.stdout)):
        with contextlib.suppress(OSError):
            pipe.close()


@atexit.register
def _stop_idle() -> None:
    while _idle:
        _stop(_idle.pop())


if sys.platform != "win32":
    os.register_at_fork(after_in_child=_stop_idle)


def _cause_of_death() -> str:
    if sys.platform != "win32":
        import resource

        if (cap := resource.getrlimit(resource.RLIMIT_AS)[0]) != resource.RLIM_INFINITY:
            return (
                f"address space is capped at {cap / 1024**3:.0f} GB here (ulimit -v), and the"
                " renderer reserves about 35 GB, though it uses little. Lift the cap, or run"
                " reportgen export on another machine"
            )
    return "the renderer, vl-convert, stopped"


def _failing(cause: str) -> Renderer:
    def fail() -> str:
        raise RendererError(cause)

    return lambda _: fail


@contextlib.contextmanager
def helper_process() -> Iterator[Renderer]:
    """Charts are drawn while the caller works on. The helper ends when its input does, even if
    this process is killed."""
    try:
        process = _borrow()
    except OSError as error:
        yield _failing(f"the renderer could not be started ({error.strerror})")
        return
    assert process.stdin and process.stdout
    requests, answers = process.stdin, process.stdout
    pending: list[Future[bytes]] = []

    def send(spec: str) -> None:
        with contextlib.suppress(OSError):  # the reader finds a dead helper
            requests.write(spec.encode() + b"\n")
            requests.flush()

    def wait_for(answer: Future[bytes]) -> str:
        try:
            line = answer.result(MOST_SECONDS)
        except TimeoutError:
            process.kill()
            raise RendererError(f"the renderer gave no answer in {MOST_SECONDS} s") from None
        if not line.endswith(b"\n"):
            raise RendererError(_cause_of_death())
        return str(json.loads(line))

    def paint(spec: str) -> Callable[[], str]:
        writer.submit(send, spec)
        pending.append(answer := reader.submit(answers.readline))
        return lambda: wait_for(answer)

    writer, reader = ThreadPoolExecutor(1), ThreadPoolExecutor(1)
    try:
        yield paint
    finally:
        is_kept = not _idle and all(answer.done() for answer in pending)
        if not is_kept:
            process.kill()  # which frees the threads
        writer.shutdown()
        reader.shutdown()
        _idle.append(process) if is_kept else _stop(process)

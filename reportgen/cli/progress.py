"""A progress bar for long work, in a terminal only."""

import contextlib
import sys
import threading
from collections.abc import Callable, Iterator

QUIET_SECONDS = 1.0


@contextlib.contextmanager
def progress(steps: int) -> Iterator[Callable[[str], None]]:
    """Gives a function to call as each step begins."""
    if not sys.stderr.isatty():
        yield lambda _: None
        return
    begun: list[str] = []
    done = threading.Event()

    def show() -> None:
        if done.wait(QUIET_SECONDS):
            return
        from tqdm import tqdm

        with tqdm(total=steps, leave=False, bar_format="{desc} {bar} {elapsed}") as bar:
            while not done.is_set():
                bar.n = max(len(begun) - 1, 0)
                bar.set_description_str("".join(begun[-1:]))
                done.wait(0.2)

    thread = threading.Thread(target=show, daemon=True)
    thread.start()
    try:
        yield begun.append
    finally:
        done.set()
        thread.join()

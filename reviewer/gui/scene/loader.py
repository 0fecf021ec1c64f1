"""Loads scenes off the GUI thread, caching the last few and prefetching the next."""

from collections.abc import Callable
from functools import lru_cache, partial
from multiprocessing.process import BaseProcess
from pathlib import Path

from PySide6.QtCore import QObject, QTimer, Signal

from reviewer.core.scenes.scene import Scene
from reviewer.core.system.parallel import start_process
from reviewer.gui.background import LatestTaskRunner, ignore
from reviewer.gui.scene.loaded import LoadedScene, load_scene
from reviewer.pictures.rebuilding import rebuild

_CACHE_SIZE = 3
_TICK = 200  # ms between polls of the process that rebuilds a surface


class Rebuilder(QObject):
    """Rebuilds the surfaces of clouds one at a time, in another process. Each is tried once."""

    finished = Signal(object)  # a Scene, whose surface is now in the cache unless it could not be made

    def __init__(self, parent: QObject, cache: Path) -> None:
        super().__init__(parent)
        self._cache = cache
        self._tried: set[Scene] = set()
        self._waiting: list[Scene] = []
        self._running: tuple[Scene, BaseProcess] | None = None
        self._clock = QTimer(self, interval=_TICK)
        self._clock.timeout.connect(self._poll)

    def has(self, scene: Scene) -> bool:
        return scene in self._waiting or (self._running is not None and self._running[0] == scene)

    def ask_for(self, scene: Scene) -> None:
        """Queue a scene for rebuilding. Only the last two wait; one that is dropped may be asked for again."""
        if scene not in self._tried and not self.has(scene):
            self._waiting = [*self._waiting, scene][-2:]
            self._clock.start()

    def _poll(self) -> None:
        if self._running:
            scene, process = self._running
            if process.is_alive():
                return
            self._running = None
            self.finished.emit(scene)
        if not self._waiting:
            self._clock.stop()
            return
        scene = self._waiting.pop(0)
        self._tried.add(scene)
        self._running = (scene, start_process(partial(rebuild, scene, self._cache)))

    def close(self) -> None:
        self._clock.stop()
        if self._running:
            _, process = self._running
            process.kill()
            process.join()


class SceneLoader(QObject):
    """Loads one scene at a time in the background, and caches the last few."""

    improved = Signal(object)  # a LoadedScene that takes the place of one whose surface was not yet rebuilt

    def __init__(self, parent: QObject, cache: Path) -> None:
        super().__init__(parent)
        self.tasks = LatestTaskRunner(self)
        self._cache = cache
        self._kept: dict[Scene, LoadedScene] = {}
        self._read = lru_cache(1)(load_scene)  # a scene asked for while it is being prefetched is read once
        self._reloading = LatestTaskRunner(self)
        self._rebuilder = Rebuilder(self, cache)
        self._rebuilder.finished.connect(self._reload)

    def is_rebuilding(self, scene: Scene) -> bool:
        return self._rebuilder.has(scene) or self._reloading.busy

    def _reload(self, scene: Scene) -> None:
        def improve(loaded: LoadedScene) -> None:
            if scene in self._kept:
                self._kept[scene] = loaded
            self.improved.emit(loaded)

        self._read.cache_clear()
        self._reloading.run(partial(load_scene, scene, self._cache), done=improve, failed=ignore)

    def get(self, scene: Scene, *, ready: Callable[[LoadedScene], None], failed: Callable[[str], None]) -> None:
        """Load a scene in the background and pass it to `ready`, which is called at once if the scene is cached."""

        def keep(loaded: LoadedScene) -> None:
            self._kept[scene] = loaded
            if len(self._kept) > _CACHE_SIZE:
                del self._kept[next(iter(self._kept))]  # the least recently used
            if loaded.wants_rebuilding:
                self._rebuilder.ask_for(scene)
            ready(loaded)

        if scene in self._kept:
            self.tasks.forget()
            keep(self._kept.pop(scene))
        else:
            self.tasks.run(lambda: self._read(scene, self._cache), done=keep, failed=failed)

    def at_hand(self, scene: Scene) -> LoadedScene | None:
        return self._kept.get(scene)

    def fetch_ahead(self, scene: Scene, *, fetched: Callable[[], None]) -> None:
        if scene not in self._kept and not self.tasks.busy:
            self.get(scene, ready=lambda loaded: fetched(), failed=ignore)

    def clear(self) -> None:
        self._kept = {}
        self._read.cache_clear()

    def close(self) -> None:
        self._rebuilder.close()
        self._reloading.close()
        self.tasks.close()

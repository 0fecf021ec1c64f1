"""The registry of scene sources, which drives file discovery, importing, loading geometry and bundles."""

from reviewer.core.scenes.scene import NO_ORIGIN, PROPOSALS_ORIGIN
from reviewer.formats.scenes import object_table, preprocessed, scan_data, scannet, scannetpp
from reviewer.formats.scenes.scene_source import SceneSource

_SOURCES = (scannet.SOURCE, scannetpp.SOURCE, object_table.SOURCE, scan_data.SOURCE, preprocessed.SOURCE)
SCENE_SOURCES = {source.name: source for source in _SOURCES}

_RANKS_BELOW_EVERY_SOURCE = {PROPOSALS_ORIGIN: 0, NO_ORIGIN: -1}


def richest_first() -> list[SceneSource]:
    return sorted(SCENE_SOURCES.values(), key=lambda source: source.rank, reverse=True)


def rank_of(origin: str) -> int:
    """Return the rank of a scene's origin. Richer sources rank higher."""
    if origin in SCENE_SOURCES:
        return SCENE_SOURCES[origin].rank
    return _RANKS_BELOW_EVERY_SOURCE.get(origin, 0)


def has_coarse_labels(origin: str) -> bool:
    return origin in SCENE_SOURCES and SCENE_SOURCES[origin].has_coarse_labels

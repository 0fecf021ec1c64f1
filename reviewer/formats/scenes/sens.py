"""ScanNet's .sens container, version 4. It has no index, so it is scanned once and then read by offset."""

import io
import struct
import zlib
from pathlib import Path
from typing import BinaryIO, NamedTuple

import numpy as np

from reviewer.core.box import Array
from reviewer.core.errors import ReviewerError, os_errors_about

MAX_FRAMES = 200_000
MAX_SIDE = 8_192  # pixels

_VERSION = 4
_START = struct.Struct("<IQ")  # the version, and the length of the sensor's name
_CAMERAS = struct.Struct("<64f")  # the colour camera's intrinsic and extrinsic matrices, then the depth camera's
_SETTINGS = struct.Struct("<2i4IfQ")  # the fields of _Settings
_FRAME = struct.Struct("<16f4Q")  # the pose, two time stamps, and the lengths of the colour and of the depth
_RAW_COLOUR = 0
_ZLIB_DEPTH = 1
_DEPTH_BYTES = 2  # for each pixel


class _Settings(NamedTuple):
    """The end of the file's header."""

    colour_codec: int
    depth_codec: int
    colour_width: int
    colour_height: int
    depth_width: int
    depth_height: int
    depth_steps_per_metre: float
    frames: int


class _Frame(NamedTuple):
    """The position of a frame's images in the file. The depth follows the colour."""

    offset: int
    colour_length: int
    depth_length: int


class Sens:
    """One .sens file: its cameras and poses, and its frames on demand."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.poses: list[Array] = []
        self._frames: list[_Frame] = []
        with os_errors_about(path), path.open("rb", buffering=0) as file:
            size = path.stat().st_size
            try:
                self._read_header(file, size)
                self._find_frames(file, size)
            except (ValueError, struct.error) as error:
                raise ReviewerError(f"{path}: not a readable .sens file: {error}. Download it again.") from None

    def _read_header(self, file: BinaryIO, size: int) -> None:
        version, name_length = _START.unpack(file.read(_START.size))
        if version != _VERSION or name_length > size:
            raise ValueError(f"it does not begin as version {_VERSION} does")
        file.seek(name_length, io.SEEK_CUR)
        matrices = np.reshape(_CAMERAS.unpack(file.read(_CAMERAS.size)), (4, 4, 4))
        self.colour_intrinsic, _, self.depth_intrinsic, _ = matrices
        settings = _Settings(*_SETTINGS.unpack(file.read(_SETTINGS.size)))
        self._settings = settings
        self.colour_size = (settings.colour_width, settings.colour_height)
        longest_side = max(*self.colour_size, settings.depth_width, settings.depth_height)
        if settings.frames > MAX_FRAMES or settings.frames * _FRAME.size > size or longest_side > MAX_SIDE:
            raise ValueError(
                f"its header promises {settings.frames:,} frames "
                f"of {settings.colour_width:,} x {settings.colour_height:,} pixels"
            )

    def _find_frames(self, file: BinaryIO, size: int) -> None:
        for number in range(self._settings.frames):
            *pose, _, _, colour_length, depth_length = _FRAME.unpack(file.read(_FRAME.size))
            offset = file.tell()
            end = offset + colour_length + depth_length
            if end > size:
                raise ValueError(f"frame {number} reaches past the end of the file")
            self.poses.append(np.reshape(pose, (4, 4)))
            self._frames.append(_Frame(offset, colour_length, depth_length))
            file.seek(end)

    def _read(self, offset: int, length: int) -> bytes:
        with os_errors_about(self.path), self.path.open("rb") as file:
            file.seek(offset)
            return file.read(length)

    @property
    def has_raw_colour(self) -> bool:
        """Whether `colour_bytes` are bare pixels, and not a JPEG or PNG file."""
        return self._settings.colour_codec == _RAW_COLOUR

    def colour_bytes(self, number: int) -> bytes:
        frame = self._frames[number]
        return self._read(frame.offset, frame.colour_length)

    def depth(self, number: int) -> Array | None:
        """Return a frame's depth image in metres, or None if it has none that can be decoded."""
        settings = self._settings
        frame = self._frames[number]
        data = self._read(frame.offset + frame.colour_length, frame.depth_length)
        expected = _DEPTH_BYTES * settings.depth_width * settings.depth_height
        if settings.depth_codec == _ZLIB_DEPTH:
            try:
                data = zlib.decompressobj().decompress(data, max_length=expected + 1)
            except zlib.error:
                return None
        if not data or len(data) != expected or settings.depth_steps_per_metre <= 0:
            return None
        steps = np.frombuffer(data, "<u2").reshape(settings.depth_height, settings.depth_width)
        return np.asarray(steps / settings.depth_steps_per_metre)

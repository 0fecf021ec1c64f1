"""A scan's posed photos: exported color/depth/pose folders, the flat layout, or a .sens file."""

import io
import logging
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TypeVar

import numpy as np
from PIL import Image, UnidentifiedImageError

from reviewer.core.box import Array
from reviewer.core.errors import ReviewerError
from reviewer.core.system.files import write_file
from reviewer.core.system.fingerprints import files_fingerprint
from reviewer.core.words import digest
from reviewer.formats.scenes.sens import Sens
from reviewer.formats.text import read_bytes, read_text

_MILLIMETRES_PER_METRE = 1000  # depth images hold millimetres
_SAME_SIZE = 0.1  # the share by which an image may differ from the size that its intrinsic implies
_JPEG_QUALITY = 85
_FRAMES_TRIED = 20

_log = logging.getLogger(__name__)

T = TypeVar("T")


@dataclass(frozen=True, eq=False)
class Photos:
    """A scan's frames. Their images are read on demand, by frame number."""

    poses: dict[int, Array]  # camera to the raw frame; only the finite ones
    intrinsic: Array  # 3 x 3, for an image of `size`
    size: tuple[int, int]
    depth_intrinsic: Array
    colour: Callable[[int], Image.Image]
    depth: Callable[[int], Array | None]  # in metres; 0 where nothing was measured


@dataclass(frozen=True)
class _FolderFiles:
    """The files of exported frames, by frame number."""

    colours: dict[int, Path]
    depths: dict[int, Path]
    poses: dict[int, Path]
    colour_intrinsic: Path
    depth_intrinsic: Path  # it may not exist


def _read_matrix(path: Path) -> Array:
    # Exports made on Windows spell infinity and not-a-number in their own way.
    text = read_text(path).lower().replace("1.#inf", "inf").replace("1.#ind", "nan")
    try:
        values = np.array(text.split(), float)
        return values.reshape((3, 3) if values.size == 9 else (4, 4))
    except ValueError:
        raise ReviewerError(f"{path}: expected a 4 x 4 matrix of numbers.") from None


def _image(data: bytes, name: Path | str) -> Image.Image:
    try:
        image = Image.open(io.BytesIO(data), formats=("JPEG", "PNG"))
        image.load()
    except (OSError, ValueError, Image.DecompressionBombError) as error:
        cause = "it is cut short or damaged"
        if isinstance(error, UnidentifiedImageError):
            cause = "it is of another kind"
        elif isinstance(error, Image.DecompressionBombError):
            cause = "it has too many pixels"
        raise ReviewerError(f"{name}: not a readable JPEG or PNG image: {cause}.") from None
    return image


def fitted(intrinsic: Array, size: tuple[int, int]) -> Array:
    """Return the 3 x 3 intrinsic matrix, scaled to an image of this size.

    Exports resize the images but not the intrinsics. The principal point is the middle of the image, so it gives the
    size that the intrinsic was made for.
    """
    implied_size = 2 * intrinsic[:2, 2] + 1
    scale = np.array(size) / implied_size
    if np.abs(scale - 1).max() < _SAME_SIZE:
        return intrinsic[:3, :3]
    return np.asarray(np.diag([*scale, 1]) @ intrinsic[:3, :3])


def _numbered(folder: Path, *endings: str) -> dict[int, Path]:
    files = sorted(folder.iterdir(), key=str) if folder.is_dir() else []
    return {int(path.stem): path for path in files if path.suffix.lower() in endings and path.stem.isdecimal()}


def _usable(poses: dict[int, Array]) -> dict[int, Array]:
    """Sort the poses by frame number, and drop those for which tracking was lost."""
    return {number: pose for number, pose in sorted(poses.items()) if pose.shape == (4, 4) and np.isfinite(pose).all()}


def _intrinsic_file(folder: Path, camera: str) -> Path:
    """Find a camera's intrinsics where ScanNet's exporter, its 25,000-frame subset or other scripts put them."""
    names = [f"intrinsic/intrinsic_{camera}.txt", f"intrinsics_{camera}.txt", f"intrinsic_{camera}.txt"]
    return next((folder / name for name in (*names, "intrinsic.txt") if (folder / name).is_file()), folder / names[0])


def _files_in(folder: Path) -> _FolderFiles:
    if (folder / "color").is_dir():
        return _FolderFiles(
            colours=_numbered(folder / "color", ".jpg", ".jpeg", ".png"),
            depths=_numbered(folder / "depth", ".png"),
            poses=_numbered(folder / "pose", ".txt"),
            colour_intrinsic=_intrinsic_file(folder, "color"),
            depth_intrinsic=_intrinsic_file(folder, "depth"),
        )
    return _FolderFiles(
        colours=_numbered(folder, ".jpg"),
        depths=_numbered(folder, ".png"),
        poses=_numbered(folder, ".txt"),
        colour_intrinsic=folder / "intrinsic.txt",
        depth_intrinsic=folder / "depth_intrinsic.txt",
    )


def _readable(read: Callable[[int], T], numbers: Iterable[int]) -> Iterator[tuple[int, T]]:
    """Yield (number, value) for each frame, skipping damaged ones. If all are damaged, raise the last error."""
    failure = None
    has_any = False
    for number in numbers:
        try:
            yield number, read(number)
            has_any = True
        except ReviewerError as error:
            failure = error
    if failure and not has_any:
        raise failure
    if failure:
        _log.warning("Damaged frames are left out, such as this. %s", failure)


def _from_folder(files: _FolderFiles) -> Photos | None:
    numbers = sorted(files.poses.keys() & files.colours.keys())
    poses = _usable(dict(_readable(lambda number: _read_matrix(files.poses[number]), numbers)))
    if not poses:
        return None

    def colour(number: int) -> Image.Image:
        path = files.colours[number]
        return _image(read_bytes(path), path).convert("RGB")

    def depth(number: int) -> Array | None:
        path = files.depths.get(number)
        if path is None:
            return None
        millimetres: Array = np.array(_image(read_bytes(path), path))
        return millimetres / _MILLIMETRES_PER_METRE

    _, first = next(_readable(colour, poses))
    size = first.size
    intrinsic = _read_matrix(files.colour_intrinsic)
    return Photos(
        poses=poses,
        intrinsic=fitted(intrinsic, size),
        size=size,
        depth_intrinsic=_read_matrix(files.depth_intrinsic) if files.depth_intrinsic.exists() else intrinsic,
        colour=colour,
        depth=depth,
    )


def _from_sens(path: Path) -> Photos | None:
    sens = Sens(path)
    poses = _usable(dict(enumerate(sens.poses)))
    if not poses:
        return None

    def colour(number: int) -> Image.Image:
        data = sens.colour_bytes(number)
        width, height = sens.colour_size
        if sens.has_raw_colour and len(data) == 3 * width * height:
            return Image.frombytes("RGB", sens.colour_size, data)
        return _image(data, f"{path}, frame {number}").convert("RGB")

    return Photos(
        poses=poses,
        intrinsic=fitted(sens.colour_intrinsic, sens.colour_size),
        size=sens.colour_size,
        depth_intrinsic=sens.depth_intrinsic,
        colour=colour,
        depth=sens.depth,
    )


def open_photos(path: Path) -> Photos | None:
    """Open a .sens file or a folder of frames. Return None if no frame has a usable pose."""
    return _from_sens(path) if path.is_file() else _from_folder(_files_in(path))


def usable_photos(path: Path) -> Photos | None:
    """Open photos, or warn and return None if they cannot be read, so that rendered views are used instead."""
    try:
        return open_photos(path)
    except ReviewerError as error:
        _log.warning("Rendered views stand in for the photos. %s", error)
        return None


def problem_with(path: Path) -> str | None:
    """Check a few frames, and return why the photos cannot be used, or None if they can."""
    try:
        if path.is_file():
            photos = _from_sens(path)
        else:
            files = _files_in(path)
            numbers = sorted(files.poses.keys() & files.colours.keys())
            spread = numbers[:: len(numbers) // _FRAMES_TRIED + 1]
            photos = _from_folder(replace(files, poses={number: files.poses[number] for number in spread}))
        if photos is None:
            return f"{path} has no picture with a usable pose"
        for read in (photos.colour, photos.depth):
            next(_readable(read, list(photos.poses)[:_FRAMES_TRIED]))
    except (ReviewerError, OSError) as error:
        return str(error).rstrip(".")
    return None


def _write_matrix(path: Path, matrix: Array) -> None:
    data = io.BytesIO()
    np.savetxt(data, matrix)
    write_file(path, data.getvalue(), durable=False)


def _write_image(path: Path, image: Image.Image, image_format: str, **options: int) -> None:
    data = io.BytesIO()
    image.save(data, image_format, **options)
    write_file(path, data.getvalue(), durable=False)


def write_photos(photos: Photos, numbers: Iterable[int], folder: Path) -> None:
    """Write some frames in the layout of ScanNet's exporter."""
    _write_matrix(folder / "intrinsic/intrinsic_color.txt", photos.intrinsic)
    _write_matrix(folder / "intrinsic/intrinsic_depth.txt", photos.depth_intrinsic)
    for number in numbers:
        _write_matrix(folder / f"pose/{number}.txt", photos.poses[number])
        _write_image(folder / f"color/{number}.jpg", photos.colour(number), "JPEG", quality=_JPEG_QUALITY)
        depth = photos.depth(number)
        if depth is not None:
            millimetres = (depth * _MILLIMETRES_PER_METRE).round().astype(np.uint16)
            _write_image(folder / f"depth/{number}.png", Image.fromarray(millimetres), "PNG")


def photos_checksum(path: str | None) -> str | None:
    """Hash the photos with their depths, poses and intrinsics. Return None if there are none that can be read."""
    if path is None:
        return None
    try:
        if Path(path).is_file():
            return files_fingerprint([Path(path)])
        files = _files_in(Path(path))
        if not files.colours:
            return None
        groups = [
            list(files.colours.values()),
            list(files.depths.values()),
            list(files.poses.values()),
            [file for file in (files.colour_intrinsic, files.depth_intrinsic) if file.exists()],
        ]
        return digest([files_fingerprint(group) for group in groups])
    except OSError:
        return None

"""The one VTK interactor. It draws the scan and nothing else; boxes and labels are painted over it."""

from collections.abc import Sequence
from itertools import zip_longest
from typing import TypeAlias

import numpy as np
import pyvista
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QWidget
from pyvistaqt import QtInteractor
from vtkmodules.vtkCommonDataModel import vtkPlane
from vtkmodules.vtkRenderingCore import vtkActor, vtkPolyDataMapper, vtkProperty, vtkRenderer

from reviewer.core.box import Array
from reviewer.core.view import Camera

Surface: TypeAlias = list[pyvista.PolyData]

_GRID = 4  # a mesh is cut into this many pieces each way, so that VTK skips those out of view


def _piece(points: Array, colours: Array, faces: Array | None) -> pyvista.PolyData:
    points = np.ascontiguousarray(points, np.float32)
    piece = pyvista.PolyData(points) if faces is None else pyvista.PolyData.from_regular_faces(points, faces)
    piece.point_data["rgb"] = np.ascontiguousarray(colours)
    return piece


def surface(points: Array, colours: Array, faces: Array | None) -> Surface:
    """Safe to call off the window's thread."""
    if faces is None or not len(faces):
        return [_piece(points, colours, None)] if len(points) else []
    flat = points[:, :2] - points[:, :2].min(axis=0)
    cells = ((flat / (flat.max(axis=0) + 1e-3) * _GRID).astype(int) @ (_GRID, 1))[faces[:, 0]]
    pieces = []
    for cell in np.flatnonzero(np.bincount(cells)):
        own, used = faces[cells == cell], np.zeros(len(points), bool)
        used[own] = True
        pieces.append(_piece(points[used], colours[used], (np.cumsum(used) - 1)[own]))
    return pieces


class Canvas:
    def __init__(self, parent: QWidget) -> None:
        self.widget = QtInteractor(parent, auto_update=False, multi_samples=0, lighting="none")
        # Without focus it never sees a key, so VTK's own hotkeys are off. The overlay takes the mouse.
        self.widget.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.widget.setAcceptDrops(False)
        self._ceiling = vtkPlane()
        self._ceiling.SetNormal(0, 0, -1)
        self._look = vtkProperty()
        self._look.LightingOff()  # a scan's colours have their light in them
        self._look.BackfaceCullingOn()  # walls show from inside only, so they never hide the room
        self._renderers = [self.widget.renderer, vtkRenderer()]
        self.widget.render_window.AddRenderer(self._renderers[1])
        self._actors = [vtkActor() for _ in range(_GRID**2)]
        for actor in self._actors:
            actor.SetMapper(vtkPolyDataMapper())
            actor.GetMapper().SetColorModeToDirectScalars()
            actor.GetMapper().AddClippingPlane(self._ceiling)
            actor.SetProperty(self._look)
            for renderer in self._renderers:
                vtkRenderer.AddActor(renderer, actor)
        self.show([])

    def show(self, shown: Surface) -> None:
        for actor, piece in zip_longest(self._actors, shown):
            actor.SetVisibility(piece is not None)
            actor.GetMapper().SetInputData(pyvista.PolyData() if piece is None else piece)
        self._is_cloud = bool(shown) and not shown[0].GetNumberOfPolys()

    def aim(self, cameras: Sequence[Camera], ceiling: float, point_size: float, background: str) -> None:
        """One camera, or two side by side."""
        self._ceiling.SetOrigin(0, 0, min(ceiling, 1e4))
        if self._is_cloud:
            self._look.SetPointSize(point_size * self.widget.devicePixelRatioF())
        for index, renderer in enumerate(self._renderers):
            renderer.SetDraw(index < len(cameras))
            renderer.SetBackground(*QColor(background).getRgbF()[:3])  # type: ignore[index]
        for index, (camera, renderer) in enumerate(zip(cameras, self._renderers, strict=False)):
            renderer.SetViewport(index / len(cameras), 0, (index + 1) / len(cameras), 1)
            lens = renderer.GetActiveCamera()
            lens.SetPosition(camera.position)
            lens.SetFocalPoint(np.add(camera.position, camera.forward))
            lens.SetViewUp(camera.up)
            lens.SetViewAngle(camera.vertical_degrees)
            lens.SetClippingRange(0.15, 600)
        self.widget.update()

    def close(self) -> None:
        self.widget.close()

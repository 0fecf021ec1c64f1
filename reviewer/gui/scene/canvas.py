"""The one VTK interactor. It draws the scan and nothing else; boxes and labels are painted over it."""

from collections.abc import Sequence
from typing import TypeAlias

import numpy as np
import pyvista
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QWidget
from pyvistaqt import QtInteractor
from vtkmodules.vtkCommonDataModel import vtkPlane
from vtkmodules.vtkRenderingCore import vtkActor, vtkPolyDataMapper, vtkRenderer

from reviewer.core.box import Array
from reviewer.core.view import Camera

Surface: TypeAlias = pyvista.PolyData


def surface(points: Array, colours: Array, faces: Array | None) -> Surface:
    """Safe to call off the window's thread."""
    points = np.ascontiguousarray(points, np.float32)
    made = (
        pyvista.PolyData(points)
        if faces is None or not len(faces)
        else pyvista.PolyData.from_regular_faces(points, faces)
    )
    if len(points):
        made.point_data["rgb"] = np.ascontiguousarray(colours)
    return made


class Canvas:
    def __init__(self, parent: QWidget) -> None:
        self.widget = QtInteractor(parent, auto_update=False, multi_samples=0, lighting="none")
        # Without focus it never sees a key, so VTK's own hotkeys are off. The overlay takes the mouse.
        self.widget.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.widget.setAcceptDrops(False)
        self._ceiling = vtkPlane()
        self._ceiling.SetNormal(0, 0, -1)
        self._mapper, self._actor = vtkPolyDataMapper(), vtkActor()
        self._mapper.SetColorModeToDirectScalars()
        self._actor.SetMapper(self._mapper)
        self._actor.VisibilityOff()
        look = self._actor.GetProperty()
        look.LightingOff()  # a scan's colours have their light in them
        look.BackfaceCullingOn()  # walls show from inside only, so they never hide the room
        self._renderers = [self.widget.renderer, vtkRenderer()]
        self.widget.render_window.AddRenderer(self._renderers[1])
        for renderer in self._renderers:
            vtkRenderer.AddActor(renderer, self._actor)

    def show(self, shown: Surface | None) -> None:
        self._actor.SetVisibility(shown is not None)
        self._mapper.SetInputData(shown if shown is not None else Surface())

    def aim(self, cameras: Sequence[Camera], ceiling: float, point_size: float, background: str) -> None:
        """One camera, or two side by side."""
        self._ceiling.SetOrigin(0, 0, min(ceiling, 1e6))
        if bool(self._mapper.GetNumberOfClippingPlanes()) != bool(np.isfinite(ceiling)):
            self._mapper.RemoveAllClippingPlanes()
            if np.isfinite(ceiling):
                self._mapper.AddClippingPlane(self._ceiling)
        if self._mapper.GetInput() is not None and not self._mapper.GetInput().GetNumberOfPolys():
            self._actor.GetProperty().SetPointSize(point_size * self.widget.devicePixelRatioF())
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

"""The single VTK interactor. It renders only the scan; boxes and labels are painted over its pictures.

It stays off screen. An OpenGL widget in the window would have Qt send the whole window through OpenGL for every
letter typed, which without a graphics card takes as long as drawing the scan. Pictures can also be cached.
"""

from dataclasses import dataclass
from itertools import zip_longest

import numpy as np
from PySide6.QtGui import QColor
from pyvistaqt import QtInteractor
from vtkmodules.vtkCommonCore import vtkUnsignedCharArray
from vtkmodules.vtkRenderingCore import vtkActor, vtkPolyDataMapper, vtkProperty, vtkRenderer

from reviewer.core.scenes.view import Camera
from reviewer.gui.scene.rendering import Rendering
from reviewer.gui.scene.surface import MOST_PIECES, Drawable

_GL_BLEND = 0x0BE2
_NEAREST = 0.15  # metres from the camera
_FARTHEST = 600
_CACHE_SIZE = 5  # pictures: two panes, their drafts, and one rendered in advance


@dataclass(frozen=True)
class Shot:
    """Everything that one picture depends on, and so its cache key."""

    surface: Drawable
    camera: Camera  # in logical pixels
    scale: float  # device pixels to a logical one
    ceiling: float
    point_size: float
    background: str

    @property
    def size(self) -> tuple[int, int]:
        return round(self.camera.width * self.scale), round(self.camera.height * self.scale)


class Canvas:
    """Renders shots as pictures, and caches the last few."""

    def __init__(self) -> None:
        self._interactor = QtInteractor(auto_update=False, multi_samples=0, lighting="none")
        self._interactor.resize(16, 16)
        self._interactor.grabFramebuffer()  # Qt's way to give a hidden widget its OpenGL context
        self._interactor.render_window.SwapBuffersOff()  # pictures are read from where they are drawn
        self._look = vtkProperty()
        self._look.LightingOff()  # a scan's colours have their light in them
        self._look.BackfaceCullingOn()  # walls show from inside only, so they never hide the room
        self._actors = [vtkActor() for _ in range(MOST_PIECES)]
        for actor in self._actors:
            actor.SetMapper(vtkPolyDataMapper())
            actor.GetMapper().SetColorModeToDirectScalars()
            actor.GetMapper().StaticOn()
            actor.SetProperty(self._look)
            actor.ForceOpaqueOn()  # the colours' alpha is no opacity, but the code of the object
            vtkRenderer.AddActor(self._interactor.renderer, actor)
        self._interactor.renderer.SetBackgroundAlpha(1)
        self._interactor.renderer.AddObserver("StartEvent", self._stop_blending)
        self._begun: Shot | None = None
        self._kept: dict[Shot, Rendering] = {}

    def _stop_blending(self, *event: object) -> None:
        self._interactor.render_window.GetState().vtkglDisable(_GL_BLEND)

    def has(self, shot: Shot) -> bool:
        return shot in self._kept

    def begin(self, shot: Shot) -> None:
        """Start rendering a shot. OpenGL finishes it on its own threads while the window does other work."""
        if shot in self._kept or shot == self._begun:
            return
        self._arrange(shot)
        window = self._interactor.render_window
        window.MakeCurrent()
        window.SetSize(*shot.size)
        window.Render()
        self._interactor.context().functions().glFlush()
        self._begun = shot

    def picture(self, shot: Shot) -> Rendering:
        self.begin(shot)
        picture = self._kept.pop(shot) if shot in self._kept else self._read(shot)
        self._kept[shot] = picture
        if len(self._kept) > _CACHE_SIZE:
            del self._kept[next(iter(self._kept))]  # the least recently used
        return picture

    def _arrange(self, shot: Shot) -> None:
        camera = shot.camera
        renderer = self._interactor.renderer
        for actor, piece in zip_longest(self._actors, shot.surface.pieces(shot.ceiling, camera.position)):
            actor.SetVisibility(piece is not None)
            actor.GetMapper().SetInputData(piece)
        if shot.surface.is_cloud:
            self._look.SetPointSize(shot.point_size * shot.scale)
        self._look.SetRenderPointsAsSpheres(shot.surface.is_cloud)
        background = QColor(shot.background)
        renderer.SetBackground(background.redF(), background.greenF(), background.blueF())
        lens = renderer.GetActiveCamera()
        lens.SetPosition(camera.position)
        lens.SetFocalPoint(np.add(camera.position, camera.forward))
        lens.SetViewUp(camera.up)
        lens.SetViewAngle(camera.vertical_degrees)
        lens.SetClippingRange(_NEAREST, _FARTHEST)

    def _read(self, shot: Shot) -> Rendering:
        width, height = shot.size
        pixels = vtkUnsignedCharArray()
        from_front_buffer = False
        self._interactor.render_window.GetRGBACharPixelData(0, 0, width - 1, height - 1, from_front_buffer, pixels)
        return Rendering(np.frombuffer(memoryview(pixels), np.uint8).reshape(height, width, 4)[::-1], shot.camera)

    def forget(self) -> None:
        self._begun = None
        self._kept = {}

    def close(self) -> None:
        self.forget()
        self._interactor.close()
        self._interactor.deleteLater()

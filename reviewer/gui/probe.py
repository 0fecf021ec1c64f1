"""Tries to create an OpenGL context. It runs as a subprocess, because Qt aborts if it cannot start."""


def main() -> None:
    from PySide6.QtGui import QGuiApplication, QOffscreenSurface, QOpenGLContext, QSurfaceFormat

    application = QGuiApplication([])
    wanted = QSurfaceFormat()
    context = QOpenGLContext()
    surface = QOffscreenSurface()
    wanted.setVersion(3, 2)
    wanted.setProfile(QSurfaceFormat.OpenGLContextProfile.CoreProfile)
    context.setFormat(wanted)
    surface.setFormat(wanted)
    surface.create()
    print("started", application.platformName(), flush=True)
    if context.create() and context.makeCurrent(surface) and context.format().version() >= (3, 2):
        print("opengl", flush=True)


if __name__ == "__main__":
    main()

# PyInstaller recipe for a folder that runs without Python: pyinstaller packaging/reviewer.spec
from pathlib import Path

from PyInstaller.utils.hooks import collect_data_files, collect_submodules

root = Path(SPECPATH).parent

analysis = Analysis(
    [str(root / "packaging/frozen.py")],
    pathex=[str(root)],
    datas=[
        (str(root / "assets"), "reviewer/assets"),
        (str(root / "prompts"), "reviewer/prompts"),
        *collect_data_files("pyvista"),
        *collect_data_files("pyvistaqt"),
    ],
    # pyvista loads both itself and VTK lazily, where PyInstaller cannot see it.
    hiddenimports=[*collect_submodules("pyvista"), "vtkmodules.all", "matplotlib.backends.backend_pdf", "matplotlib.backends.backend_svg"],
    excludes=["torch", "transformers", "h5py", "tkinter", "mypy", "pytest", "pandas"],
)
program = EXE(PYZ(analysis.pure), analysis.scripts, exclude_binaries=True, name="reviewer")
COLLECT(program, analysis.binaries, analysis.datas, name="reviewer")

"""Opens a run's frames. It needs the extra `xarray`."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ._program import Location

if TYPE_CHECKING:
    import xarray


def open(path: Location, name: str | None = None) -> xarray.Dataset:
    """The frames of a run's folder or of a .vtkhdf file, indexed [time, x, y, z, component]. They are read on demand.

    It takes the vtkhdf series, or else the npy files. `name` chooses among several outputs.
    """
    try:
        from ._datasets import open_frames
    except ImportError as error:
        raise ImportError(f"{error}; install it with: pip install 'paraiso-solver[xarray]'") from None
    return open_frames(path, name)

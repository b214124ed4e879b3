"""Bringing a cube of an earlier format up to date."""

import xarray as xr

from .schema import FORMAT_VERSION, METHOD


def migrated(cube: xr.Dataset) -> xr.Dataset:
    """A stored cube of any released format, in today's format."""
    if cube.attrs["format_version"] == 1:
        # It has no checksums, but no run writes a decided verdict without a lean.
        if ((cube["decided"] == 1) & (cube["confidence"] == 0)).any():
            raise ValueError("some confidences are lost")
        cube = cube.rename(method=METHOD) if "method" in cube.coords else cube
    return cube.assign_attrs(format_version=FORMAT_VERSION)

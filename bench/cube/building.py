"""A cube from plain arrays."""

import json
from collections.abc import Mapping
from typing import Any

import numpy as np
import xarray as xr

from .links import with_links
from .schema import FORMAT_VERSION, variable
from .views import with_accuracy


def cube_of(
    arrays: Mapping[str, np.ndarray], messages: np.ndarray, coordinates: Mapping[str, Any], provenance: object
) -> xr.Dataset:
    """The cube of `arrays`, named as in the schema. An optional one that holds only its fill value is left out."""
    variables: dict[str, Any] = {"message": ("text", messages)}
    for name, values in sorted(arrays.items()):
        layout = variable(name)
        if not layout.ragged and not (layout.optional and (np.isnan(values) | (values == layout.fill)).all()):
            variables[name] = layout.dims, values, layout.attrs
    attributes = {"format_version": FORMAT_VERSION, "provenance": json.dumps(provenance)}
    return with_accuracy(with_links(xr.Dataset(variables, coordinates, attributes), arrays))

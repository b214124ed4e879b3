"""The report as one HTML file that needs nothing else."""

import base64
import io
from pathlib import Path

import jinja2
import numpy as np
from matplotlib.figure import Figure

from ..cube.schema import METHOD
from . import figures
from .content import Report, percent
from .style import styled

_MAX_CONDITIONS, _MAX_SLICES = 2000, 60


def page(report: Report) -> str:
    """The page."""
    cube = report.cube
    loader = jinja2.FileSystemLoader(Path(__file__).with_name("templates"))
    environment = jinja2.Environment(loader=loader, autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True)
    by_dataset = report.by_dataset["accuracy"].unstack(sort=False)[report.order]
    by_condition = cube["accuracy"].sel({METHOD: report.order}).transpose("condition", METHOD)[:_MAX_CONDITIONS]
    slices = figures.slices(cube)
    return environment.get_template("report.html").render(
        report=report,
        failures=report.failures(),
        dataset_map=_map_rows(by_dataset.index.to_numpy(), by_dataset.to_numpy()),
        condition_map=_map_rows(by_condition["condition"].to_numpy(), by_condition.to_numpy()),
        hidden_conditions=cube.sizes["condition"] - len(by_condition),
        coverage=_embedded(figures.accuracy_coverage(cube)),
        time=_embedded(figures.accuracy_time(cube)),
        slices=[(*names, _embedded(figures.along(cube, *names))) for names in slices[:_MAX_SLICES]],
        hidden_slices=len(slices[_MAX_SLICES:]),
    )


def _map_rows(names: np.ndarray, accuracies: np.ndarray) -> list[tuple[str, list[tuple[str, str, str, bool] | None]]]:
    """For each cell its text, its two colours, and whether it is its row's best."""
    return [
        (
            name,
            [
                None if np.isnan(each) else (percent(each), *figures.shade(each), each >= np.nanmax(row) - 1e-9)
                for each in row
            ],
        )
        for name, row in zip(names.tolist(), accuracies, strict=True)
        if not np.isnan(row).all()
    ]


def _embedded(figure: Figure) -> str:
    """A figure as the address of an image, in which nothing can run."""
    buffer = io.BytesIO()
    with styled():
        figure.savefig(buffer, format="svg", metadata={"Date": None, "Creator": None, "Format": None, "Type": None})
    return "data:image/svg+xml;base64," + base64.b64encode(buffer.getvalue()).decode()

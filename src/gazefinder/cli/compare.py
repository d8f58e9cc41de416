"""`gazefinder compare`."""

from pathlib import Path
from typing import Annotated

import typer

from gazefinder.cli.options import figure_format
from gazefinder.cli.progress import with_progress
from gazefinder.errors import InputError


def compare(
    labels: Annotated[Path, typer.Argument(help="A CSV with the columns file, left_x, left_y, right_x and right_y.")],
    method: Annotated[list[str] | None, typer.Option(help="Only this method; may be repeated.")] = None,
    out: Annotated[Path | None, typer.Option(help="Also write the table to this CSV file.")] = None,
    plot: Annotated[Path | None, typer.Option(help="Draw the result in this PNG, SVG or PDF file.")] = None,
) -> None:
    """Compare the ways to find the eyes on labelled pictures or videos."""
    from gazefinder.files import replace_atomically
    from gazefinder.finders.comparison import METHODS, compare_finders, describe_scores
    from gazefinder.finders.label_file import read_labels
    from gazefinder.tables import format_rows

    files = read_labels(labels)
    plot_format = plot and figure_format(plot, "--plot")
    taken = {labels.resolve(), *(file.path.resolve() for file in files)}
    for path in filter(None, (out, plot)):
        if path.resolve() in taken:
            raise InputError(f"{path} is an input or the other output; choose another path")
        if not path.parent.is_dir():
            raise InputError(f"there is no folder {path.parent}")
        taken.add(path.resolve())
    scores = compare_finders(files, [name.lower() for name in method or METHODS], with_progress)
    print(describe_scores(scores, files))
    if out:
        with replace_atomically(out) as file:
            file.write(format_rows([scores[0].cells(), *(score.cells().values() for score in scores)]).encode())
    if plot:
        from gazefinder.report.finder_plot import plot_scores

        with replace_atomically(plot) as file:
            plot_scores(scores).savefig(file, format=plot_format)

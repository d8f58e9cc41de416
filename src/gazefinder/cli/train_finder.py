"""`gazefinder train-finder`."""

from pathlib import Path
from typing import Annotated

import typer

from gazefinder.cli.progress import with_progress


def train_finder(
    inputs: Annotated[
        list[Path],
        typer.Argument(
            metavar="INPUT...", help="Label files; or pictures, folders and videos, which the landmark finder labels."
        ),
    ],
    method: Annotated[str, typer.Option(help="network or svm.")] = "network",
    coding: Annotated[str, typer.Option(help="The network's outputs: separate (rows, columns) or paper.")] = "separate",
    trainer: Annotated[
        str, typer.Option(help="The network's: scg (scaled conjugate gradient) or lm (Levenberg-Marquardt).")
    ] = "scg",
    out: Annotated[Path | None, typer.Option(help="A .finder file, in place of the one in your data folder.")] = None,
    seed: Annotated[int, typer.Option(min=0, help="For the random split and the first weights.")] = 0,
) -> None:
    """Train the network or svm eye finder on your own pictures."""
    from gazefinder.finders import trained
    from gazefinder.finders.label_file import read_examples, within_limit

    method, coding, trainer = method.lower(), coding.lower(), trainer.lower()
    trained.check_training(method, coding, trainer)
    trained.check_replaceable(trained.finder_path(method, out))
    examples = within_limit(with_progress(read_examples(inputs), "Reading pictures"))
    finder, summary = trained.train_finder(method, examples, coding, trainer, seed)
    print(f"{summary}\nSaved {trained.save_finder(finder, out)}")

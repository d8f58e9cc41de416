"""AlKassim and Memon's fourth method: a 625-20-4 network reads the eyes' place from a 25×25 picture."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import cycle
from typing import NamedTuple, Self

import cv2
import numpy as np

from gazefinder.errors import InputError
from gazefinder.face.images import Window
from gazefinder.finders import perceptron
from gazefinder.finders.difference import without_lighting
from gazefinder.finders.labelled import Labelled, shrunk_grey
from gazefinder.finders.protocol import Finding, OneFrameFinder, eye_distance
from gazefinder.finders.views import View, paper_scale
from gazefinder.values import Floats, Image

PAPER_FRAME_PX, CROP_PX, SIDE = (640, 480), (368, 336), 25
CODINGS, TRAINERS = ("separate", "paper"), ("scg", "lm")
NOSE_BELOW_EYES = 0.6
VALIDATION_SHARE, TEST_SHARE = 0.15, 0.05
TRAINING_CROPS = 8000
CLOSE_UP_EYE_DISTANCES, CLOSE_UPS = 2.6, 5
FACE_SIDE, FACE_EYE_DISTANCES, FACE_SLACK = 20, 2.0, 2
MIN_LIKENESS = 0.45


def box_corners(eyes: Floats) -> Floats:
    """The four points (4, 2) that the network learns: the eyes, and under each a point at the level of the nose."""
    across, down = eyes[1] - eyes[0]
    return np.vstack([eyes, eyes + NOSE_BELOW_EYES * np.array([-down, across])])


def encode(corners: Floats, coding: str) -> Floats:
    """Corners (..., 4, 2), as columns and rows from 0, in the network's outputs."""
    if coding == "separate":
        return np.asarray((corners.reshape(*corners.shape[:-2], 8) + 1) / SIDE)
    column, row = np.moveaxis(np.clip(np.round(corners), 0, SIDE - 1) + 1, -1, 0)
    return np.asarray(((row - 1) * SIDE + column) / SIDE**2)


def decode(outputs: Floats) -> Floats:
    """The inverse of `encode`, for either coding."""
    if outputs.shape[-1] == 8:
        return np.asarray(outputs.reshape(*outputs.shape[:-1], 4, 2) * SIDE - 1)
    row, column = np.divmod(np.round(outputs * SIDE**2) - 1, SIDE)
    return np.stack([column, row], axis=-1)


def equalised(grey: Image) -> Image:
    return cv2.createCLAHE(clipLimit=2.56, tileGridSize=(8, 8)).apply(grey)


class Crop(NamedTuple):
    """A part of a picture, and the 25×25 cells that it is shrunk to."""

    centre_px: Floats
    size_px: Floats

    @classmethod
    def of_paper(cls, shape: tuple[int, ...]) -> Self:
        """The paper's 368×336 crop, scaled to a picture."""
        size_px = np.multiply(CROP_PX, paper_scale(shape, PAPER_FRAME_PX))
        return cls((np.array(shape[1::-1]) - 1) / 2, size_px).moved()

    @classmethod
    def of_face(cls, eyes_px: Floats) -> Self:
        """A close-up that shows only the face, as the paper's conclusion proposes."""
        width_px = CLOSE_UP_EYE_DISTANCES * np.clip(eye_distance(eyes_px), 16, 200)
        return cls(box_corners(eyes_px).mean(axis=0), np.multiply(CROP_PX, width_px / CROP_PX[0])).moved()

    def moved(self, shift: Floats | float = 0, zoom: float = 1) -> Self:
        """Shifted by a share of its size, zoomed, and in whole pixels."""
        return type(self)(self.centre_px + shift * self.size_px, np.maximum(np.round(self.size_px * zoom), 1))

    def holds(self, eyes_px: Floats) -> bool:
        cells = self.to_cells(eyes_px)
        return bool(cells.min() >= 0 and cells.max() <= SIDE - 1)

    def inputs(self, picture: Image) -> Floats:
        crop = cv2.getRectSubPix(picture, self.size_px.astype(int).tolist(), self.centre_px.tolist())
        return np.asarray(cv2.resize(crop, (SIDE, SIDE), interpolation=cv2.INTER_AREA).ravel() / np.float32(255) - 0.5)

    def to_cells(self, points_px: Floats) -> Floats:
        return np.asarray((points_px - self.centre_px) / self.size_px * SIDE + (SIDE - 1) / 2)

    def to_picture(self, cells: Floats) -> Floats:
        return np.asarray((cells - (SIDE - 1) / 2) / SIDE * self.size_px + self.centre_px)


def _face(picture: Image, eyes_px: Floats, slack: int = 0) -> Floats:
    """A small upright cut around the eyes and the nose."""
    side, distance_px = FACE_SIDE + 2 * slack, max(eye_distance(eyes_px), 1)
    x_px, y_px = box_corners(eyes_px).mean(axis=0).tolist()
    window = Window(x_px, y_px, FACE_EYE_DISTANCES * distance_px * side / FACE_SIDE)
    return without_lighting(View.of_window(picture, window, side, side).grey, 9)


def _read_corners(weights: Floats, picture: Image, crop: Crop) -> Floats:
    return crop.to_picture(decode(perceptron.forward(weights, crop.inputs(picture)[None])[1][0]))


@dataclass(frozen=True, eq=False)
class NetworkFinder(OneFrameFinder):
    weights: Floats
    """A row for the network of the paper's crop, then one for that of close-ups, which the paper's coding lacks."""
    mean_face: Floats
    """The network answers whatever it is shown, so its answer counts only where the picture looks like this."""

    def look(self, image: Image) -> Finding:
        corners_px, is_face = self.answer(image)
        if not is_face:
            return Finding(reason="there is no face where the network points; sit as in the pictures that it learnt")
        return Finding.of_eyes(corners_px[:2], image, nose_level=np.round(corners_px[2:], 1).tolist())

    def answer(self, image: Image) -> tuple[Floats, bool]:
        """The network's four corners in the picture, and whether they lie on something like a face."""
        grey, shrink = shrunk_grey(image)
        picture = equalised(grey)
        corners_px = _read_corners(self.weights[0], picture, Crop.of_paper(grey.shape))
        for close_up in [*self.weights[1:]] * CLOSE_UPS:
            corners_px = _read_corners(close_up, picture, Crop.of_face(corners_px[:2].clip(0, grey.shape[::-1])))
        across, down = corners_px[1] - corners_px[0]
        scores = cv2.matchTemplate(_face(picture, corners_px[:2], FACE_SLACK), self.mean_face, cv2.TM_CCOEFF_NORMED)
        return (corners_px + 0.5) * shrink - 0.5, bool(across > abs(down) and scores.max() >= MIN_LIKENESS)

    def to_arrays(self) -> dict[str, Floats]:
        return {"weights": self.weights, "mean_face": self.mean_face}

    @classmethod
    def load(cls, arrays: Mapping[str, Floats]) -> Self:
        weights, mean_face = arrays["weights"].astype(np.float32), arrays["mean_face"].astype(np.float32)
        if weights.ndim != 2 or len(weights) > 2 or perceptron.layers(weights[0], SIDE**2)[1].shape[1] not in (4, 8):
            raise ValueError("it has the wrong number of weights")
        return cls(weights, mean_face.reshape(FACE_SIDE, FACE_SIDE))


def _wide_crop(example: Labelled, copy: int, rng: np.random.Generator) -> Crop:
    crop = Crop.of_paper(example.grey.shape)
    return crop.moved(rng.uniform(-0.15, 0.15, 2), math.exp(rng.uniform(-0.2, 0.2))) if copy else crop


def _close_crop(example: Labelled, _: int, rng: np.random.Generator) -> Crop:
    """About as far off as the first network's answers are."""
    return Crop.of_face(example.eyes_px).moved(rng.normal(0, 0.1, 2), math.exp(rng.normal(0, 0.17)))


def _problem(
    examples: Sequence[Labelled],
    crop_of: Callable[[Labelled, int, np.random.Generator], Crop],
    coding: str,
    copies: int,
    rng: np.random.Generator,
) -> perceptron.Problem:
    """Crops of each picture and of its mirror image, where they hold both eyes."""
    inputs, corners = [], []
    for example in examples:
        for copy, version in zip(range(copies), cycle([example, example.mirrored()])):
            if (crop := crop_of(version, copy, rng)).holds(version.eyes_px):
                inputs.append(crop.inputs(version.grey))
                corners.append(crop.to_cells(box_corners(version.eyes_px)))
    return perceptron.Problem(np.array(inputs), encode(np.array(corners), coding).astype(np.float32))


def train_network(
    examples: Sequence[Labelled], coding: str = "separate", trainer: str = "scg", seed: int = 0
) -> tuple[NetworkFinder, str]:
    """The finder, and a summary of its training. The pictures are split 80/15/5 at random, as in the paper."""
    rng = np.random.default_rng(seed)
    usable = [Labelled(equalised(grey), eyes) for grey, eyes in examples if Crop.of_paper(grey.shape).holds(eyes)]
    if len(usable) < 10:
        raise InputError(f"only {len(usable)} pictures have both eyes in the middle of the frame; training needs 10")
    usable = [usable[index] for index in rng.permutation(len(usable))]
    tested = max(round(TEST_SHARE * len(usable)), 1)
    held = tested + round(VALIDATION_SHARE * len(usable))
    copies = int(np.clip(math.ceil(TRAINING_CROPS / len(usable)), 2, 100))
    weights, iterations = [], []
    for crop_of in (_wide_crop, _close_crop) if coding == "separate" else (_wide_crop,):
        training, validation = (
            _problem(part, crop_of, coding, copies, rng) for part in (usable[held:], usable[tested:held])
        )
        best, iteration = perceptron.train(training, validation, trainer, rng)
        weights.append(best)
        iterations.append(iteration)
    test = _problem(usable[:tested], _wide_crop, coding, 1, rng)
    summary = (
        f"Trained for {sum(iterations)} iterations on {len(usable) - held} pictures, with {held - tested} to validate. "
        f"The mean squared error on {tested} more is {2 * test.error(weights[0]) / test.wanted.size:.5f}."
    )
    return NetworkFinder(np.array(weights), np.mean([_face(*example) for example in usable[held:]], axis=0)), summary

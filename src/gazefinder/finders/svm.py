"""Support vector machines, which AlKassim and Memon propose: one finds the band of the eyes, four more place them."""

import math
import warnings
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

import cv2
import numpy as np

from gazefinder.errors import InputError
from gazefinder.face.images import Window
from gazefinder.finders.labelled import Labelled, shrunk_grey
from gazefinder.finders.protocol import Finding, OneFrameFinder, eye_distance
from gazefinder.finders.views import paper_scale
from gazefinder.values import Floats, Image

CELL, COLUMNS, ROWS, DIRECTIONS = 4, 12, 8, 8
WIDTH, HEIGHT, EYE_DISTANCE = CELL * COLUMNS, CELL * ROWS, 24
FEATURES = ROWS * COLUMNS * DIRECTIONS
BAND_EYES = (np.array([WIDTH, HEIGHT]) - 1) / 2 + np.array([[-EYE_DISTANCE / 2, 0], [EYE_DISTANCE / 2, 0]])
EYE_DISTANCES_AT_640_PX = 42 * 1.18 ** np.arange(11)
MIN_SCORE = 0.5
"""Halfway from the boundary to the margin."""
TRAINING_BANDS, MINED_PICTURES = 3000, 120
_ANGLES = np.arange(DIRECTIONS) * 2 * np.pi / DIRECTIONS
_COMPASS = np.array(
    [np.cos(_ANGLES), np.sin(_ANGLES), np.full(DIRECTIONS, -math.cos(2 * np.pi / DIRECTIONS))], np.float32
)


def _cells(grey: Image) -> Floats:
    """The gradient's strength in each direction and 4×4 cell, against that of the neighbouring cells."""
    roots = np.sqrt(grey, dtype=np.float32)
    across, down = cv2.Sobel(roots, -1, 1, 0, ksize=1), cv2.Sobel(roots, -1, 0, 1, ksize=1)
    strengths = np.maximum(cv2.merge([across, down, cv2.magnitude(across, down)]).reshape(-1, 3) @ _COMPASS, 0)
    size = grey.shape[1] // CELL, grey.shape[0] // CELL
    cells = cv2.resize(strengths.reshape(*grey.shape, DIRECTIONS), size, interpolation=cv2.INTER_AREA)
    return np.asarray(np.sqrt(cells / (cv2.blur(cells.sum(axis=2), (3, 3))[..., None] + 0.03)))


def _features(grey: Image, band: Window) -> Floats:
    """Cut with a margin of one cell, so that they are what a scan of the whole picture gives."""
    width = WIDTH + 2 * CELL
    cut = band._replace(width_px=band.width_px * width / WIDTH).cut(grey, width, HEIGHT + 2 * CELL)
    return _cells(cut)[1:-1, 1:-1].ravel()


def _band(eyes_px: Floats) -> Window:
    (x_px, y_px), (across, down) = eyes_px.mean(axis=0).tolist(), (eyes_px[1] - eyes_px[0]).tolist()
    return Window(x_px, y_px, eye_distance(eyes_px) * WIDTH / EYE_DISTANCE, math.atan2(down, across))


def _scan(grey: Image, detector: Floats) -> Iterator[tuple[float, Window]]:
    """For each size of face, the band that scores highest."""
    kernel, (height_px, width_px) = detector[:-1].reshape(ROWS, COLUMNS, DIRECTIONS), grey.shape
    for distance_px in EYE_DISTANCES_AT_640_PX * paper_scale(grey.shape, (640, 480)):
        step_px = distance_px / EYE_DISTANCE
        width, height = (CELL * math.ceil(side / step_px / CELL) for side in (width_px, height_px))
        everything = Window((width_px - 1) / 2, (height_px - 1) / 2, width * step_px)
        cells = _cells(everything.cut(grey, width, height))
        scores = sum(cv2.filter2D(cells[..., way], -1, kernel[..., way]) for way in range(DIRECTIONS))
        _, score, _, cell = cv2.minMaxLoc(np.asarray(scores))
        x_px, y_px = everything.to_picture(np.array([cell]) * CELL - 0.5, width, height)[0].tolist()
        yield score + float(detector[-1]), Window(x_px, y_px, WIDTH * step_px)


@dataclass(frozen=True, eq=False)
class SvmFinder(OneFrameFinder):
    detector: Floats
    """The weights and the bias of a linear classifier of bands."""
    placer: Floats
    """Those of four linear regressions, in columns, of how far the eyes are from their usual place in a band."""

    def look(self, image: Image) -> Finding:
        grey, shrink = shrunk_grey(image)
        bands = [band for _, band in sorted(_scan(grey, self.detector), reverse=True)[:3]]
        score, eyes_px = max((self._refine(grey, band) for band in bands), key=lambda scored: scored[0])
        if score < MIN_SCORE:
            return Finding(reason="nothing in the picture looks like the eyes that the finder learnt")
        return Finding.of_eyes((eyes_px + 0.5) * shrink - 0.5, image, score=round(score, 2))

    def _refine(self, grey: Image, band: Window) -> tuple[float, Floats]:
        for _ in range(3):
            features = np.append(_features(grey, band), 1)
            eyes_px = band.to_picture(BAND_EYES + (features @ self.placer).reshape(2, 2), WIDTH, HEIGHT)
            band = _band(eyes_px)
        return float(features @ self.detector), eyes_px

    def to_arrays(self) -> dict[str, Floats]:
        return {"detector": self.detector, "placer": self.placer}

    @classmethod
    def load(cls, arrays: Mapping[str, Floats]) -> Self:
        detector, placer = (arrays[name].astype(np.float32) for name in ("detector", "placer"))
        return cls(detector.reshape(FEATURES + 1), placer.reshape(FEATURES + 1, 4))


def _is_elsewhere(band: Window, eyes_px: Floats) -> bool:
    return bool(np.abs(band.to_picture(BAND_EYES, WIDTH, HEIGHT) - eyes_px).max() > 0.3 * eye_distance(eyes_px))


def train_svm(examples: Sequence[Labelled], seed: int = 0) -> tuple[SvmFinder, str]:
    """The finder, and a summary of its training."""
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.svm import LinearSVC, LinearSVR

    if len(examples) < 10:
        raise InputError(f"there are only {len(examples)} labelled pictures; training needs 10")
    rng = np.random.default_rng(seed)
    eyes, offsets, others = [], [], []
    for index in np.resize(rng.permutation(len(examples)), min(TRAINING_BANDS, 40 * len(examples))).tolist():
        grey, eyes_px = examples[index].mirrored() if rng.random() < 0.5 else examples[index]
        band = _band(eyes_px + eye_distance(eyes_px) * (rng.normal(0, 0.04, 2) + rng.normal(0, 0.04, (2, 2))))
        to_picture = band.transform(WIDTH, HEIGHT)
        eyes.append(_features(grey, band))
        offsets.append((np.linalg.solve(to_picture[:, :2], (eyes_px - to_picture[:, 2]).T).T - BAND_EYES).ravel())
        x_px, y_px = rng.uniform(0, grey.shape[::-1]).tolist()
        if _is_elsewhere(other := Window(x_px, y_px, band.width_px * rng.uniform(0.5, 1.5)), eyes_px):
            others.append(_features(grey, other))

    def weights_of(machine: Any, inputs: Sequence[Floats], wanted: Floats) -> Floats:
        mean = np.mean(inputs, axis=0)
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            weights = machine.fit(inputs - mean, wanted).coef_.ravel()
        return np.append(weights, machine.intercept_[0] - mean @ weights).astype(np.float32)

    def fit_detector() -> Floats:
        return weights_of(
            LinearSVC(C=0.03, random_state=seed), eyes + others, np.repeat([1, 0], [len(eyes), len(others)])
        )

    # What the first detector takes for eyes, such as brows and mouths, is what the second most needs to see.
    detector = fit_detector()
    for index in rng.permutation(len(examples))[:MINED_PICTURES]:
        grey, eyes_px = examples[index]
        for picture in (grey, cv2.flip(grey, 0)):
            bands = [
                band for _, band in _scan(picture, detector) if picture is not grey or _is_elsewhere(band, eyes_px)
            ]
            others += [_features(picture, band) for band in bands]
    regression = LinearSVR(C=0.05, epsilon=0.2, max_iter=200, random_state=seed)
    placer = np.column_stack([weights_of(regression, eyes, offset) for offset in np.transpose(offsets)])
    return SvmFinder(fit_detector(), placer), f"Trained on {len(examples)} pictures."

"""The fitted default model. All of it is linear in what one frame shows, so its cost is fixed."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from gazefinder.face.blinks import SHUT_BELOW
from gazefinder.face.eyes import ACTIVATION_COUNT, Geometry
from gazefinder.face.patches import TEXTURE_SIZE, fine_detail
from gazefinder.models.default.familiarity import DIRECTIONS, familiarities, is_mirrored
from gazefinder.models.default.focus import sharpness
from gazefinder.models.default.geometry import MEASURE_COUNT, NEARNESS, ROLL, SIN_YAW, Seat
from gazefinder.models.default.measures import Eyes, read_eyes
from gazefinder.models.default.reach import Reach
from gazefinder.models.protocol import Estimate
from gazefinder.values import Floats, Observation, Status

SIGNS = np.array([[1, 1, 1, 1], [-1, 1, -1, 1]], np.float32)
"""The second eye is seen mirrored."""
MIN_NEARNESS = 0.5
"""A face more than twice as far away as in the calibration is someone else's."""
MIN_FAMILIARITY, SURE_FAMILIARITY = 0.5, 0.9
MAX_HIDDEN_TURN, MAX_HIDDEN_LEAN = 0.17, 0.12
"""What hides an eye can also bend the mesh, which then shows a turn or a lean that the head did not make."""
SHUT_BELOW_NARROWEST, OPEN_ABOVE_NARROWEST = 0.8, 0.9
WINK_BELOW_OTHER = 0.6
STALE_BEYOND_OTHER = 0.25
"""An eye that was last measured half shut has changed too much since for its estimate to be mended."""
HALF_CONFIDENT_DIAGONALS = 0.1
MAX_DIAGONALS_AWAY = 2.0


@dataclass(frozen=True, eq=False)
class DefaultModel:
    """Weights have four columns: x and y by appearance, then x and y by geometry, in screen diagonals."""

    measure_weights: Floats
    activation_weights: Floats
    texture_weights: Floats
    change_weights: Floats
    """What a change of texture would have done to the activations and measures, had the network run again."""
    biases: Floats
    follows_targets: Floats
    blank_looks: Floats
    directions: Floats
    asymmetry: Floats
    least_sharpness: Floats
    lid_gaps_mm: Floats
    """For each eye, the narrowest and the usual."""
    seat: Floats
    hull: Floats
    screen_size: Floats
    usual_distance_mm: Floats
    usual_miss: Floats

    @cached_property
    def _seat(self) -> Seat:
        return Seat(*self.seat.tolist())

    @cached_property
    def _reach(self) -> Reach:
        return Reach(self.hull, self.screen_size)

    def predict(self, observation: Observation) -> Estimate | Status:
        eyes = read_eyes(observation, self.usual_distance_mm.item())
        measures = eyes.measures.tolist()
        roll_rad, nearness = measures[0][ROLL], measures[0][NEARNESS]
        if nearness < MIN_NEARNESS:
            return Status.NO_FACE
        likeness = familiarities(eyes.looks - self.blank_looks, self.directions)
        if not (familiar := self._familiar_eyes(observation, likeness, measures[0])):
            return Status.NO_EYES
        if not (openings := self._open_eyes(observation, familiar, [row[Geometry.LID_GAP] for row in measures])):
            return Status.BLINK
        used = list(openings)
        spare_sharpness = (sharpness(eyes.textures) - self.least_sharpness).tolist()
        if sum(spare_sharpness[eye] for eye in used) < 0:
            return Status.NO_EYES
        if len(used) == 2 and observation.texture_changes is not None:
            changes = np.vecdot(observation.texture_changes, observation.texture_changes).tolist()
            used = [eye for eye in used if changes[eye] < changes[1 - eye] + STALE_BEYOND_OTHER]

        by_eye = self._estimates(eyes, observation.texture_changes)
        both = [(first + last) / 2 for first, last in zip(by_eye[used[0]], by_eye[used[-1]], strict=True)]
        point = self._seat.move(complex(*self._reach.blend(*both)), roll_rad, nearness)
        if not abs(point) < MAX_DIAGONALS_AWAY:
            return Status.NO_EYES
        opening, familiarity = (sum(values[eye] for eye in used) / len(used) for values in (openings, likeness))
        miss = self._expected_miss(math.dist(both[:2], both[2:]), opening, familiarity, len(used))
        width, height = self.screen_size.tolist()
        return Estimate(point.real / width, point.imag / height, 1 / (1 + (miss / HALF_CONFIDENT_DIAGONALS) ** 2))

    def sees_open_eyes(self, observation: Observation) -> bool:
        if observation.eye_geometry_mm is None or observation.eye_activations is None or observation.openness is None:
            return False
        likeness = familiarities(observation.eye_activations - self.blank_looks, self.directions)
        is_wide = observation.eye_geometry_mm[:, Geometry.LID_GAP] >= OPEN_ABOVE_NARROWEST * self.lid_gaps_mm[:, 0]
        is_open = is_wide & (observation.openness > SHUT_BELOW) & np.greater(likeness, SURE_FAMILIARITY)
        changes = np.zeros((2, 1)) if observation.texture_changes is None else observation.texture_changes
        is_fresh, used = np.vecdot(changes, changes) < STALE_BEYOND_OTHER / 2, self.follows_targets > 0
        return bool(is_open[used].all() and is_fresh[used].any())

    def _familiar_eyes(self, observation: Observation, likeness: list[float], measures: list[float]) -> list[int]:
        assert observation.eye_patches is not None
        detail = fine_detail(observation.eye_patches) if observation.eye_detail is None else observation.eye_detail
        following = [eye for eye in (0, 1) if self.follows_targets[eye]]
        familiar = [eye for eye in following if likeness[eye] >= MIN_FAMILIARITY]
        turn, lean = abs(measures[SIN_YAW] - self._seat.usual_sin_yaw), abs(measures[NEARNESS] - 1)
        is_bent = familiar != following and (turn > MAX_HIDDEN_TURN or lean > MAX_HIDDEN_LEAN)
        return [] if is_bent or is_mirrored(detail, self.asymmetry) else familiar

    def _open_eyes(self, observation: Observation, among: list[int], gaps_mm: list[float]) -> dict[int, float]:
        """Each open eye, with how wide it is for this person."""
        openness = [1.0, 1.0] if observation.openness is None else observation.openness.tolist()
        narrowest_mm, usual_mm = self.lid_gaps_mm.T.tolist()
        return {
            eye: min(openness[eye], 1) * (gaps_mm[eye] + 1) / (usual_mm[eye] + 1)
            for eye in among
            if gaps_mm[eye] >= SHUT_BELOW_NARROWEST * narrowest_mm[eye]
            and openness[eye] >= WINK_BELOW_OTHER * min(openness[1 - eye], 1)
        }

    def _estimates(self, eyes: Eyes, texture_changes: Floats | None) -> list[list[float]]:
        by_looks = eyes.activations @ self.activation_weights + eyes.textures @ self.texture_weights
        if texture_changes is not None:
            by_looks += texture_changes @ self.change_weights
        return list((eyes.measures @ self.measure_weights + SIGNS * by_looks + self.biases).tolist())

    def _expected_miss(self, disagreement: float, opening: float, familiarity: float, eye_count: int) -> float:
        """Low lids hide the iris, and appearance parts from geometry where one of them is wrong."""
        miss = math.hypot(self.usual_miss.item(), 0.3 * disagreement) / max(opening, 0.1) ** 1.5 / familiarity**2
        return float(miss * math.sqrt(2 / eye_count))

    def to_arrays(self) -> Mapping[str, Floats]:
        return {name: getattr(self, name) for name in self.__dataclass_fields__}


def load(arrays: Mapping[str, Floats]) -> DefaultModel:
    activation_count = ACTIVATION_COUNT if len(arrays["activation_weights"]) else 0
    look_count = activation_count or TEXTURE_SIZE
    shapes = {
        "measure_weights": (MEASURE_COUNT, 4),
        "activation_weights": (activation_count, 4),
        "texture_weights": (TEXTURE_SIZE, 4),
        "change_weights": (TEXTURE_SIZE, 4),
        "biases": (2, 4),
        "follows_targets": (2,),
        "blank_looks": (look_count,),
        "directions": (2, DIRECTIONS, look_count),
        "asymmetry": (fine_detail.size,),
        "least_sharpness": (2,),
        "lid_gaps_mm": (2, 2),
        "seat": (len(Seat._fields),),
        "hull": (len(arrays["hull"]), 2),
        "screen_size": (2,),
        "usual_distance_mm": (1,),
        "usual_miss": (1,),
    }
    if {name: array.shape for name, array in arrays.items()} != shapes:
        raise ValueError("its weights have the wrong shapes")
    if min(arrays["screen_size"].min(), arrays["usual_distance_mm"].item(), arrays["lid_gaps_mm"].min() + 1) <= 0:
        raise ValueError("it holds a size that is not positive")
    return DefaultModel(**arrays)

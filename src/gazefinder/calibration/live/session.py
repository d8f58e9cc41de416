"""The order of a live calibration, and of a touch-up."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from gazefinder.calibration.evidence import Example
from gazefinder.calibration.fitting import fit_profile
from gazefinder.calibration.live import measuring
from gazefinder.calibration.live import plan as plans
from gazefinder.calibration.live.flow import Eyes, Flow, Script, Submit, in_background, notice, worked_out
from gazefinder.calibration.live.follow import SETTLE_SECONDS, Follow
from gazefinder.calibration.live.plan import Plan
from gazefinder.calibration.live.review import Choice, Review
from gazefinder.calibration.live.seating import Seating, found_eyes
from gazefinder.calibration.methods import Method, make_observer, used_area
from gazefinder.calibration.profile import Profile, same_shape
from gazefinder.calibration.quality import Quality
from gazefinder.errors import CalibrationError, GazefinderError
from gazefinder.sources.recorder import VideoRecorder
from gazefinder.values import Frame, Point, Screen

UNASKED_ATTEMPTS = 2
FRESH_WINS_RATIO = 0.6
"""Earlier evidence teaches other light and postures, so it is dropped only where a fit without it is far better."""
MIN_READ_RATIO = 0.7


class Outcome(NamedTuple):
    profile: Profile
    """The one now in force: the earlier one itself, where nothing changed."""
    message: str


@contextmanager
def _recorder(folder: Path | None) -> Iterator[Callable[[Frame], None]]:
    if folder is None:
        yield lambda _frame: None
    else:
        with VideoRecorder(folder) as recorder:
            yield recorder.write


def _unless_too_few(fit: Callable[[], Profile]) -> Profile | None:
    with suppress(GazefinderError):
        return fit()
    return None


class Calibration:
    """Seating, the routine, a validation and the user's choice. Run `script` in a `Flow` that sees with `eyes`."""

    def __init__(
        self, screen: Screen, earlier: Profile | None, plan: Plan, eyes: Eyes, submit: Submit = in_background
    ) -> None:
        self._screen, self._earlier, self._plan, self._eyes, self._submit = screen, earlier, plan, eyes, submit
        # The eyes are found anew: they may look unlike their old template, which is a reason to calibrate.
        self._method = plan.method or (replace(earlier.method, template="") if earlier else Method())
        self._area = plans.with_margins(used_area(self._method))
        self._rng = np.random.default_rng(plan.seed)

    def script(self) -> Script[Outcome]:
        best, attempt = self._earlier, 0
        while True:
            attempt += 1
            folder = self._plan.record_folder
            if folder and attempt > 1:
                folder /= f"attempt-{attempt}"
            may_retry = attempt < UNASKED_ATTEMPTS
            with _recorder(folder) as keep:
                method, examples = yield from self._collect(keep)
                try:
                    fits = yield from self._fit(method, examples, keep)
                except CalibrationError as failure:
                    yield notice("That did not work", f"{str(failure).capitalize()}.", 6)
                    if may_retry:
                        continue
                    raise
            new, rival = yield from self._validate(fits, best, folder and folder / "validation")

            better = rival if rival and _beats(rival, new.quality) else None
            default = Choice.KEEP_EARLIER if better else Choice.ACCEPT
            if (better or new.quality).verdict == "poor" and may_retry:
                default = Choice.REDO
            best = best if best and better else new
            if best.method != method:
                self._eyes.observer = make_observer(best.method)
            yield (review := Review(new.quality, better, best, default))
            if review.choice is Choice.ACCEPT:
                return Outcome(new, new.quality.summary())
            if better and review.choice is Choice.KEEP_EARLIER:
                scores = (f"{one.error_px:.0f} px over {one.frames} frames" for one in (better, new.quality))
                return Outcome(best, f"Kept the old calibration, which did better: {' against '.join(scores)}.")

    def _serves(self, profile: Profile, new: Profile) -> bool:
        """Whether a profile can be used at today's camera and screen."""
        with suppress(GazefinderError):
            profile.check_screen(self._screen)
            return same_shape(profile.frame_size_px, new.frame_size_px)
        return False

    def _collect(self, keep: Callable[[Frame], None]) -> Script[tuple[Method, list[Example]]]:
        method = self._method
        self._eyes.observer = None if method.needs_finding else make_observer(method)
        yield Seating(needs_face=not method.needs_finding)
        if method.needs_finding:
            method = yield from found_eyes(method, keep)
            self._eyes.observer = make_observer(method)
        # The paper's network knows nothing of the head, so moving it would only confuse the fit.
        plan = replace(self._plan, head_movement=False) if method.model == "xu" else self._plan
        examples = []
        for leg in plans.routine_legs(plan, self._area):
            yield (follow := Follow(leg, keep))
            examples += follow.examples
        return method, examples

    def _fit(self, method: Method, examples: list[Example], keep: Callable[[Frame], None]) -> Script[list[Profile]]:
        """A fit to today's frames, then one to the earlier profile's too, where they go together."""
        screen, earlier = self._screen, self._earlier
        fresh = yield from worked_out(lambda: fit_profile(examples, screen, method), self._submit)
        if points := measuring.poor_areas(examples, fresh.quality, screen):
            yield (follow := Follow(plans.repeat_leg(points), keep))
            examples = examples + follow.examples
            fresh = yield from worked_out(lambda: fit_profile(examples, screen, method), self._submit)
        if not (earlier and self._plan.adds_to_earlier and self._serves(earlier, fresh)):
            return [fresh]
        if (earlier.method.model, earlier.method.finder) != (method.model, method.finder):
            return [fresh]
        added = yield from worked_out(
            lambda: _unless_too_few(lambda: fit_profile(examples, screen, method, earlier)), self._submit
        )
        return [fresh, added] if added else [fresh]

    def _validate(
        self, fits: list[Profile], rival: Profile | None, folder: Path | None
    ) -> Script[tuple[Profile, Quality | None]]:
        """The better fit with its error on fresh targets, and the rival's error on the same."""
        rival = rival if rival and self._serves(rival, fits[0]) else None
        rival_eyes = Eyes(make_observer(rival.method)) if rival and rival.method != fits[0].method else None
        rival_examples: list[Example] = []
        shown_seconds: dict[Point | None, float] = {}
        with _recorder(folder) as record:

            def keep(frame: Frame) -> None:
                # A replay should score the same frames, so those of eyes on their way get no target.
                is_settled = frame.t_seconds - shown_seconds.setdefault(frame.target, frame.t_seconds) >= SETTLE_SECONDS
                record(frame if is_settled else replace(frame, target=None))
                if rival_eyes and (seen := rival_eyes(frame)) and frame.target:
                    rival_examples.append(Example(seen, frame.target))

            yield (follow := Follow(plans.validation_leg(self._area, self._rng), keep))

        def judge() -> tuple[Profile, Quality | None]:
            new = _best_fit(fits, follow.examples, self._screen)
            seen_by_rival = rival_examples if rival_eyes else follow.examples
            return new, measuring.validated(rival, seen_by_rival, self._screen) if rival else None

        return (yield from worked_out(judge, self._submit))


def _beats(one: Quality, other: Quality, error_ratio: float = 1.0) -> bool:
    """On the same frames. A model gives no point for eyes that look unfamiliar, and must not win by saying little."""
    if min(one.frames, other.frames) < MIN_READ_RATIO * max(one.frames, other.frames):
        fuller = one if one.frames > other.frames else other
        if fuller.verdict != "poor":
            return fuller is one
    return one.error_fraction < error_ratio * other.error_fraction


def _best_fit(fits: list[Profile], examples: list[Example], screen: Screen) -> Profile:
    judged = [replace(fit, quality=quality) for fit in fits if (quality := measuring.validated(fit, examples, screen))]
    if not judged:
        raise CalibrationError("the new calibration could not read the eyes during the check")
    fresh, added = judged[0], judged[-1]
    best = fresh if _beats(fresh.quality, added.quality, FRESH_WINS_RATIO) else added
    if best is not fresh:  # Offsets suit today's posture alone, and would spoil the others that this fit knows.
        return best
    return _unless_too_few(lambda: measuring.corrected(best, examples)) or best


def _touching_up(profile: Profile, eyes: Eyes, submit: Submit) -> Script[Outcome]:
    """Five seconds of dots that correct a drift, where there is one."""
    eyes.observer = make_observer(profile.method)
    yield (follow := Follow(plans.touch_up_leg(plans.with_margins(used_area(profile.method)))))
    profile.check_frame_size(follow.examples[-1].observation.frame_size_px)
    try:
        touched = yield from worked_out(lambda: measuring.corrected(profile, follow.examples), submit)
    except CalibrationError as failure:
        yield notice("Nothing was changed", "A full calibration is needed.", 3)
        return Outcome(profile, f"Nothing was changed, because {failure}. Run a full calibration.")
    message = "No correction was needed" if touched is profile else "The drift is corrected"
    yield notice(message, seconds=1.2)
    return Outcome(touched, f"{message}.")


def calibration_flow(
    screen: Screen, earlier: Profile | None, plan: Plan, *, touch_up: bool = False, submit: Submit = in_background
) -> Flow[Outcome]:
    """A touch-up where that is asked for and there is a profile to touch up; otherwise a whole calibration."""
    eyes = Eyes()
    if touch_up and earlier:
        return Flow(_touching_up(earlier, eyes, submit), eyes)
    return Flow(Calibration(screen, earlier, plan, eyes, submit).script(), eyes)

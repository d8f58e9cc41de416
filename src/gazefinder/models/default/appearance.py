"""Gaze from how each eye looks: a linear Gaussian process, in which both eyes share their weights."""

from typing import NamedTuple

import numpy as np

from gazefinder.values import Floats

POSE_VARIANCES = np.array([5.0, 5.0, 3.0, 3.0, 3.0, 0.0])
"""The prior of each pose measure's weight, where an eye's features together have 1."""
BIAS_VARIANCE = 10.0
# The noise of a frame alone, of one target, and of a frame that is not trusted at all.
OWN_NOISE, TARGET_NOISE, OUTLIER_NOISE = 0.07, 0.02, 0.2
NOISE_SHARED_BY_EYES = 0.5


class Appearance(NamedTuple):
    feature_weights: Floats
    """(features, 2), for an eye seen as the first; the second eye's x has the other sign."""
    pose_weights: Floats
    biases: Floats
    """(eyes, 2)."""
    left_out_points: Floats
    """(n, 2): each example's estimate by a fit without its group."""


def _noise(places: Floats, trusts: Floats) -> Floats:
    return np.asarray(
        np.diag(OWN_NOISE + OUTLIER_NOISE * (1 / trusts**2 - 1)) + TARGET_NOISE * (places[:, None] == places)
    )


def _inverse(covariance: Floats) -> Floats:
    from scipy.linalg import lapack  # Tracking needs no SciPy, and starts sooner without it.

    lower, _ = lapack.dpotri(lapack.dpotrf(covariance.T, lower=True, overwrite_a=True)[0], lower=True, overwrite_c=True)
    return np.asarray(lower + np.tril(lower, -1).T)


def fit_appearance(
    features: Floats, x_signs: Floats, poses: Floats, targets: Floats, places: Floats, trusts: Floats, groups: Floats
) -> Appearance:
    """From centred features (eyes, n, features) with a mean square length of 1. Equal `places` mean one target."""
    eye_count, count = features.shape[:2]
    flat, usual_pose, usual_target = features.reshape(eye_count * count, -1), poses.mean(axis=0), targets.mean(axis=0)
    likeness, poses = flat @ flat.T, poses - usual_pose
    both, each = np.ones((eye_count, eye_count)), np.eye(eye_count)
    prior = np.kron(both, poses * POSE_VARIANCES @ poses.T) + np.kron(each, np.full((count, count), BIAS_VARIANCE))
    noise = np.kron(NOISE_SHARED_BY_EYES * both + (1 - NOISE_SHARED_BY_EYES) * each, _noise(places, trusts))
    group_rows = [np.flatnonzero(np.tile(groups, eye_count) == group) for group in np.unique(groups)]
    fits = []
    for axis, signs in enumerate((x_signs.repeat(count), np.ones(len(flat)))):
        signal = likeness * np.outer(signs, signs) + prior
        precision = _inverse(signal + noise)
        duals = precision @ np.tile(targets[:, axis] - usual_target[axis], eye_count)
        left_out = np.empty(len(flat))
        for rows in group_rows:
            without = duals - np.linalg.solve(precision[np.ix_(rows, rows)], duals[rows]) @ precision[rows]
            left_out[rows] = usual_target[axis] + signal[rows] @ without
        by_eye = duals.reshape(eye_count, count)
        pose_weights = POSE_VARIANCES * (by_eye.sum(axis=0) @ poses)
        biases = usual_target[axis] + BIAS_VARIANCE * by_eye.sum(axis=1) - usual_pose @ pose_weights
        feature_weights = (duals * signs).astype(flat.dtype) @ flat
        fits.append((feature_weights, pose_weights, biases, left_out.reshape(eye_count, count).mean(axis=0)))
    return Appearance(*(np.stack(part, axis=-1) for part in zip(*fits, strict=True)))

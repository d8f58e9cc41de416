"""The default finder: the face mesh and the iris network."""

from gazefinder.face.eyes import locate_eyes
from gazefinder.finders.protocol import Finding, OneFrameFinder
from gazefinder.values import Image


class LandmarkFinder(OneFrameFinder):
    def look(self, image: Image) -> Finding:
        eyes_px = locate_eyes(image)
        return Finding(reason="no face was found") if eyes_px is None else Finding.of_eyes(eyes_px, image)

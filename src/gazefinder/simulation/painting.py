"""Paints everything that does not change from frame to frame: the face, what it wears, and the room."""

import cv2
import numpy as np

from gazefinder.simulation.geometry import direction
from gazefinder.simulation.layers import Canvas, Layer
from gazefinder.simulation.settings import Looks, Scene
from gazefinder.values import Floats, Image

SKIN_COLOURS = np.array([(186, 204, 238), (132, 162, 208), (84, 116, 164), (42, 56, 84)])
AMBIENT = 0.55
"""The share of the light that comes from all round."""
LENS_Z_MM = -27.0


def skin_colour(looks: Looks) -> Floats:
    tones = np.linspace(0, 1, len(SKIN_COLOURS))
    return np.array([np.interp(looks.skin_tone, tones, channel) for channel in SKIN_COLOURS.T])


def paint_head(looks: Looks, scene: Scene, px_per_mm: float) -> Layer:
    """The head with no eyes: they move, so they are drawn in each frame."""
    canvas = Canvas((-102, -116, 102, 126), px_per_mm)
    x, y = abs(canvas.x) / looks.face_width, canvas.y
    skin, eye_x = skin_colour(looks), looks.eye_distance_mm / 2
    canvas.paint(canvas.oval(0, -22, 83 * looks.face_width, 86), looks.hair_colour)
    canvas.paint(canvas.oval(76 * looks.face_width, 18, 9, 27), skin * 0.85)
    outline = (x / 73) ** 2.4 + (abs(y - 10) / np.where(y > 10, 108, 100).astype(np.float32)) ** 2.4
    canvas.paint(canvas.within((1 - outline) * 30) * canvas.within(y + 70 - (x / 17) ** 2.6, 4), skin)

    canvas.paint(0.2 * canvas.bump(44, 38, 20, 18), skin * (0.8, 0.8, 1.0))
    canvas.paint(0.5 * canvas.bump(eye_x - 3, -2, 19, 12), skin * 0.68)
    along_brow = (abs(canvas.x) - eye_x - 2) / 23
    brow = 3.2 * (1 - along_brow**4) - 0.8 * along_brow - abs(y + 22 - 4.5 * (along_brow + 0.05) ** 2)
    canvas.paint(0.85 * canvas.within(brow, 2), np.minimum(looks.hair_colour, skin * 0.45))
    canvas.paint(0.45 * canvas.bump(17, 38, 3, 7) + 0.45 * canvas.bump(0, 45, 14, 3.5), skin * 0.55)
    canvas.paint(0.85 * canvas.oval(8.5, 42, 4.5, 2.4, 1.5), skin * 0.25)
    canvas.paint(0.3 * canvas.bump(0, 85, 16, 4), skin * 0.6)
    lips = np.maximum(1 - (x / 26) ** 2, -1)
    mouth_y = y - 67 - 1.5 * lips
    canvas.paint(canvas.within(8 * lips - abs(mouth_y - lips), 1.5), skin * (0.68, 0.6, 0.84))
    canvas.paint(0.85 * canvas.within(0.9 - abs(mouth_y), 0.8) * canvas.within(26 - x, 2), skin * 0.25)

    depth_mm = 55 - 80 * np.sqrt(np.maximum(1 - (x / 84) ** 2 - ((y - 18) / 140) ** 2, 0.01))
    depth_mm += 7 * canvas.bump(eye_x, 0, 20, 13) - 5 * canvas.bump(0, 70, 26, 14) - 12 * canvas.bump(0, 104, 28, 18)
    depth_mm -= 17 * canvas.bump(0, 33, 12, 11) + 8 * canvas.bump(0, 15, 8, 16)
    canvas.shade(_brightness(depth_mm, scene, px_per_mm))
    return canvas.to_layer(depth_mm)


def _brightness(depth_mm: Floats, scene: Scene, px_per_mm: float) -> Floats:
    down, across = np.gradient(depth_mm, 1 / px_per_mm)
    lamp_x, lamp_y, lamp_z = direction(*scene.light_from_deg).tolist()
    facing = (across * lamp_x + down * lamp_y - lamp_z) / np.sqrt(1 + across**2 + down**2)
    return np.asarray(scene.light_level * (AMBIENT + (1 - AMBIENT) * np.maximum(facing, 0)))


def paint_worn(looks: Looks, scene: Scene, px_per_mm: float) -> list[Layer]:
    """What is in front of the eyes, from back to front."""
    eye_x, layers = looks.eye_distance_mm / 2, []

    def finish(canvas: Canvas, z_mm: float) -> None:
        canvas.shade(scene.light_level)
        layers.append(canvas.to_layer(z_mm))

    for side, state in zip((-1, 1), looks.eyes, strict=True):
        if state == "covered":
            canvas = Canvas((side * eye_x - 30, -26, side * eye_x + 30, 26), px_per_mm)
            canvas.paint(canvas.oval(eye_x, 0, 27, 22), (205, 212, 218))
            finish(canvas, -16)
    if looks.glasses:
        canvas = Canvas((-80, -25, 80, 30), px_per_mm)
        x, y = abs(canvas.x), canvas.y
        in_lens_mm = 19 * (1 - (((x - eye_x - 2) / 26) ** 4 + ((y - 2) / 19) ** 4) ** 0.25)
        canvas.paint(0.07 * canvas.within(in_lens_mm), (170, 175, 170))
        bars = canvas.within(1.5 - abs(y + 7)) * canvas.within(-in_lens_mm) * canvas.within(72 - x)
        canvas.paint(np.maximum(canvas.within(1.1 - abs(in_lens_mm)), bars), (30, 28, 32))
        finish(canvas, LENS_Z_MM)
    if looks.mask:
        finish(_mask(px_per_mm), -20)
    return layers


def _mask(px_per_mm: float) -> Canvas:
    """A mask alone is not enough to lose the face: it takes the headgear over the brows and the hose as well."""
    canvas = Canvas((-96, -130, 150, 165), px_per_mm)
    x, y = canvas.x, canvas.y
    straps = canvas.within(30 - abs(y + 45)) + canvas.within(26 - abs(y - 42))
    canvas.paint(straps * canvas.oval(0, -5, 88, 135), (120, 84, 52))
    canvas.paint(canvas.oval(0, 80, 80, 65), (222, 218, 208))
    canvas.paint(canvas.oval(0, 80, 68, 54, 6), (196, 170, 120))
    over_head = canvas.within(11 - abs(x)) * canvas.within(97 - abs(y + 25))
    loop = canvas.within(14 - abs(np.hypot(x - 66, y - 70) - 66)) * canvas.within(y - 70)
    for hose, along_mm in ((over_head, y), (loop, 66 * np.arctan2(x - 66, y - 70))):
        canvas.paint(hose, (150, 150, 150))
        canvas.shade(1 + 0.3 * np.sin(0.7 * along_mm) * hose)
    return canvas


def paint_glare(looks: Looks, px_per_mm: float) -> Layer:
    """The screen's reflection in both lenses."""
    canvas = Canvas((-56, -12, 56, 12), px_per_mm)
    across_mm = abs(abs(canvas.x - 4) - looks.eye_distance_mm / 2)
    canvas.paint(looks.glare * canvas.within(8 - across_mm, 3) * canvas.within(4.5 - abs(canvas.y + 2), 3), (255,) * 3)
    return canvas.to_layer(LENS_Z_MM)


def paint_room(scene: Scene, frame_size_px: tuple[int, int]) -> Image:
    """A wall with a door and a picture, out of focus."""
    room = np.full((48, 64, 3), (176, 184, 188), np.float32)
    room[6:, 3:14] = (120, 142, 164)
    room[9:20, 49:60] = (150, 138, 112)
    room *= scene.light_level * np.linspace(1, 0.8, len(room), dtype=np.float32)[:, None, None]
    return cv2.resize(cv2.convertScaleAbs(room), frame_size_px)

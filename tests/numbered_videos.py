"""Small videos in which each frame shows its own number."""

from fractions import Fraction

import av
import numpy as np

BITS = 10


def numbered_image(number, size_px=(160, 64)):
    """Stripes that spell a number in binary, which survive compression."""
    stripes = np.array([[255 * (number >> bit & 1) for bit in range(BITS)]], np.uint8)
    columns = np.arange(size_px[0]) * BITS // size_px[0]
    return np.ascontiguousarray(np.broadcast_to(stripes[:, columns, None], (size_px[1], size_px[0], 3)))


def number_in(image):
    row = image[len(image) // 2].reshape(image.shape[1], -1)[:, 0]
    return sum(int(row[int((bit + 0.5) * len(row) / BITS)] > 127) << bit for bit in range(BITS))


def write_video(path, ticks, *, rate=30, codec="libx264", first_number=0, rotation_deg=0, options=None, colours=None):
    """One frame at each of `ticks`, in 1/`rate` of a second."""
    with av.open(str(path), "w", options=options or {}) as container:
        stream = container.add_stream(codec, rate=rate, options={"g": "12"})
        stream.codec_context.width, stream.codec_context.height = 160, 64
        stream.codec_context.pix_fmt = "yuvj420p" if codec == "mjpeg" else "yuv420p"
        for name, value in (colours or {}).items():
            setattr(stream.codec_context, name, value)
        if rotation_deg:
            stream.set_display_rotation(rotation_deg)
        for number, tick in enumerate(ticks, first_number):
            picture = av.VideoFrame.from_ndarray(numbered_image(number), format="bgr24")
            picture.pts, picture.time_base = tick, Fraction(1, rate)
            container.mux(stream.encode(picture))
        container.mux(stream.encode())
    return path

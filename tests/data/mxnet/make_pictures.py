"""Writes pictures.npz with MXNet 1.9.1 and Pillow: small files, and what MXNet reads in each."""

import io
import os
import struct

import mxnet as mx
import numpy as np
from PIL import Image, PngImagePlugin

NOISE = np.random.default_rng(0).bytes(3 * 5 * 4)
ORIENTATION = 0x112


def encoded(mode, kind, source_mode=None, **options):
    file = io.BytesIO()
    Image.frombytes(source_mode or mode, (5, 3), NOISE).convert(mode).save(file, kind, **options)
    return file.getvalue()


def turned(kind, orientation):
    exif = Image.Exif()
    exif[ORIENTATION] = orientation
    return encoded("RGB", kind, exif=exif)


def as_from_a_camera(jpeg):
    """Without the JFIF header."""
    return jpeg[:2] + jpeg[20:]


def files():
    linear = PngImagePlugin.PngInfo()
    linear.add(b"gAMA", struct.pack(">I", 100_000))
    return {
        **{f"{mode}.png": encoded(mode, "PNG") for mode in ("1", "L", "LA", "I;16", "RGBA")},
        **{f"{mode}.jpg": encoded(mode, "JPEG") for mode in ("L", "RGB", "CMYK")},
        **{f"camera-{i}.jpg": as_from_a_camera(turned("JPEG", i)) for i in range(1, 10)},
        "palette.png": encoded("P", "PNG", "RGBA"),
        "linear.png": encoded("RGB", "PNG", pnginfo=linear),
        "turned.png": turned("PNG", 6),
        "turned.jpg": turned("JPEG", 6),
    }


if __name__ == "__main__":
    arrays = {}
    for name, file in files().items():
        arrays[name] = np.frombuffer(file, np.uint8)
        arrays[f"{name} pixels"] = mx.image.imdecode(file).asnumpy()
    np.savez_compressed(os.path.join(os.path.dirname(__file__), "pictures.npz"), **arrays)

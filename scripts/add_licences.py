"""add_licences.py WHEEL FOLDER: copies a wheel there, with the licences of the code that it holds.

Run it on the Debian system that built the wheel, after `auditwheel repair`.
"""

import importlib.metadata
import re
import subprocess
import sys
from pathlib import Path

from auditwheel.wheeltools import InWheel

# These are compiled into the module, so the wheel has no file to tell of them.
DEBIAN_HEADERS = {"libcli11-dev", "libeigen3-dev", "libxxhash-dev", "nlohmann-json3-dev"}
PYTHON_PACKAGES = ("onnx", "pybind11")
COMMON_LICENCES = Path("/usr/share/common-licenses")


def dpkg_query(*arguments: str) -> str:
    return subprocess.check_output(["dpkg-query", *arguments], text=True)


def package_of(library: Path) -> str:
    """auditwheel has put a hash in the library's name."""
    name = re.sub(r"-[0-9a-f]{8}(?=\.so)", "", library.name)
    return dpkg_query("--search", f"*/{name}").partition(":")[0]


def debian_licences(packages: set[str]) -> dict[str, bytes]:
    """Each package's notices, the full texts that they point to, and where the sources are."""
    texts: dict[str, bytes] = {}
    for package in packages:
        notices = Path("/usr/share/doc", package, "copyright").read_bytes()
        texts[f"{package}/copyright"] = notices
        for full in COMMON_LICENCES.iterdir():
            if bytes(full) in notices:
                texts[f"common-licenses/{full.name}"] = full.read_bytes()
    row = "--showformat=${Package}: apt-get source ${source:Package}=${source:Version}\n"
    texts["SOURCES"] = dpkg_query("--show", row, *packages).encode()
    return texts


def python_licences(package: str) -> dict[str, bytes]:
    files = importlib.metadata.files(package) or []
    texts = {f"{package}/{f.name}": f.read_binary() for f in files if "licenses" in f.parts}
    if not texts:
        sys.exit(f"found no licence of {package}")
    return texts


def add_licences(unpacked: Path) -> None:
    texts = debian_licences({*map(package_of, unpacked.glob("*.libs/*")), *DEBIAN_HEADERS})
    for package in PYTHON_PACKAGES:
        texts |= python_licences(package)

    (info,) = unpacked.glob("*.dist-info")
    for name, text in texts.items():
        path = info / "licenses" / "bundled" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text)
    fields = "".join(f"\nLicense-File: bundled/{name}" for name in sorted(texts))
    header, gap, description = (info / "METADATA").read_bytes().partition(b"\n\n")
    (info / "METADATA").write_bytes(header + fields.encode() + gap + description)


if __name__ == "__main__":
    wheel, folder = (Path(argument).absolute() for argument in sys.argv[1:])
    folder.mkdir(parents=True, exist_ok=True)
    with InWheel(wheel, folder / wheel.name) as unpacked:
        add_licences(Path(unpacked))

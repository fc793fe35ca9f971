# Shared by the scripts, which source it from the project's root.

venv=${ONNXFERRY_VENV:-$PWD/.venv}
python=$venv/bin/python

if command -v ccache >/dev/null; then
  export CMAKE_CXX_COMPILER_LAUNCHER=ccache
fi

# Installs those of the Debian packages that are missing.
apt_install() {
  installed=$(dpkg-query --show --showformat='${db:Status-Status}\n' "$@" 2>/dev/null | grep -cx installed || true)
  [ "$installed" -lt $# ] || return 0
  sudo=$([ "$(id -u)" = 0 ] || echo sudo)
  $sudo apt-get update -qq
  $sudo env DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends "$@"
}

pip_install() {
  "$python" -m pip install --quiet --disable-pip-version-check "$@"
}

# Installs all that a build needs.
set_up() {
  apt_install g++ cmake ninja-build python3-dev python3-venv protobuf-compiler \
    libabsl-dev libarchive-dev libcli11-dev libdnnl-dev libeigen3-dev libexif-dev libgmock-dev \
    libgtest-dev libpng-dev libprotobuf-dev libsimdjson-dev libturbojpeg0-dev libxxhash-dev \
    nlohmann-json3-dev
  [ -x "$python" ] || "${PYTHON:-python3}" -m venv "$venv"
  pip_install $("$python" -c 'import tomllib
print(*tomllib.load(open("pyproject.toml", "rb"))["build-system"]["requires"])')
}

# Builds the targets named, or all of them, in build/.
build() {
  cmake -S . -B build -G Ninja -DPython_EXECUTABLE="$python" --log-level=WARNING
  ninja -C build -j "$(nproc)" "$@"
}

# Builds the targets after $1, which is address or thread, with that sanitizer in build-$1/.
build_sanitized() {
  apt_install clang-22 libclang-rt-22-dev llvm-22
  export ASAN_SYMBOLIZER_PATH=/usr/lib/llvm-22/bin/llvm-symbolizer UBSAN_OPTIONS=print_stacktrace=1
  cmake -S . -B "build-$1" -G Ninja -DPython_EXECUTABLE="$python" --log-level=WARNING \
    -DCMAKE_CXX_COMPILER=clang++-22 -DONNXFERRY_SANITIZE="$1"
  ninja -j "$(nproc)" -C build-"$@"
}

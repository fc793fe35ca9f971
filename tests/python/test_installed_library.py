"""Installs this build, and uses it from the separate project in examples/cpp."""

import pytest

import onnxferry
from support.built import BUILD, documented, execute
from support.example import EXAMPLE, assert_runs_like_mxnet
from support.mxnet_env import ROOT


def exported_symbols(library):
    return execute("nm", "--dynamic", "--defined-only", "-j", library).stdout.split()


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    folder = tmp_path_factory.mktemp("installed")
    execute("cmake", "--install", BUILD, "--prefix", folder)
    return folder


def test_a_separate_project_links_it_and_exports(prefix, tmp_path):
    # Headers of the user's own, at the paths that ours have in the source tree.
    for header in ("core/tensor.h", "api/options.h"):
        (tmp_path / header).parent.mkdir()
        (tmp_path / header).write_text("#error the user's header was included\n")
    build = tmp_path / "build"
    settings = [f"-DCMAKE_PREFIX_PATH={prefix}", f"-DCMAKE_CXX_FLAGS=-I{tmp_path}"]
    execute("cmake", "-S", ROOT / "examples" / "cpp", "-B", build, "-G", "Ninja", *settings)
    execute("cmake", "--build", build)

    out = tmp_path / "shapes.onnx"
    assert "passed" in execute(build / "export_example", EXAMPLE, out).stdout
    assert_runs_like_mxnet(out)
    assert "absent" in execute(build / "export_example", "absent", out, status=1).stderr


def test_the_manuals_example_compiles(prefix):
    code = documented("cpp.md", "cpp")
    assert "Export(" in code
    flags = ["-std=c++20", "-fsyntax-only", f"-I{prefix}/include", "-includeonnxferry/onnxferry.h"]
    execute("c++", *flags, "-xc++", "-", input=code)


def test_the_command_is_installed(prefix):
    assert onnxferry.__version__ in execute(prefix / "bin" / "onnxferry", "--version").stdout


def test_only_our_symbols_are_exported(prefix):
    (library,) = prefix.glob("lib*/**/libonnxferry.so")
    symbols = exported_symbols(library)
    assert any("6Export" in symbol for symbol in symbols)
    assert not [name for name in symbols if "9onnxferry" not in name[:16] or "protobuf" in name]
    assert exported_symbols(onnxferry._native.__file__) == ["PyInit__native"]

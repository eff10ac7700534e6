"""An installed Paraiso takes its recipes and modules from where it is, and serves an ordinary user."""

import os
import shutil
import tempfile
from pathlib import Path

import pytest
from conftest import PROGRAM
from libraries import shell


def with_cmake(root):
    shell("cmake", "--install", PROGRAM.parent, "--prefix", root / "usr")


def from_the_package(root):
    shell("cpack", "--config", PROGRAM.parent / "CPackConfig.cmake", "-B", root / "package")
    (package,) = (root / "package").glob("paraiso_*.deb")
    assert all(name in shell("dpkg-deb", "--field", package, "Depends") for name in ("g++", "libhdf5", "libopenmpi"))
    shell("dpkg-deb", "--extract", package, root)


@pytest.mark.parametrize("install", [with_cmake, from_the_package])
def test_it_tunes_blast_from_any_folder(install):
    with tempfile.TemporaryDirectory() as scratch:
        root, home = Path(scratch), Path(scratch, "home")
        install(root)
        root.chmod(0o755)
        home.mkdir()
        user = {"user": "nobody", "group": "nogroup", "extra_groups": []} if os.geteuid() == 0 else {}
        if user:
            shutil.chown(home, "nobody")
        (root / "link").symlink_to(root / "usr/bin/paraiso")
        recipes = root / "usr/share/paraiso/recipes"
        (recipes / "lib/terms/only_here.yaml").write_text("description: Not in the checkout.")

        def paraiso(*words, folder=home):
            return shell(root / "link", *words, cwd=folder, env={"HOME": str(home), "PATH": "/usr/bin:/bin"}, **user)

        assert "only_here" in paraiso("list")
        paraiso("tune", "blast", "--cells=16x16x16", "--budget=1s")
        assert "(tuned)" in paraiso("run", "blast", "--cells=16x16x16", folder="/")  # where it cannot write
        assert (home / "blast.out/plan.yaml").exists() and "passed" in paraiso("test", "sobel", "--backend=reference")

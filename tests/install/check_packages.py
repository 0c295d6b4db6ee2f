"""Checks what the sdist and the wheel hold:  check_packages.py CLONE DIST 'clmove VERSION'"""

import email
import subprocess
import sys
import sysconfig
import tarfile
import zipfile
from pathlib import Path

clone, dist = map(Path, sys.argv[1:3])
version = sys.argv[3].split()[1]
stem = f"clmove-{version}"
tracked = set(subprocess.check_output(["git", "ls-files"], cwd=clone, text=True).splitlines())


def check_metadata(text):
    fields = email.message_from_string(text.decode())
    assert (fields["Name"], fields["Version"]) == ("clmove", version)
    assert (fields["License-Expression"], fields["License-File"]) == ("MIT", "LICENSE")
    assert fields["Requires-Python"] == ">=3.10"
    assert fields.get_all("Provides-Extra") == ["mpi"]
    always = [need for need in fields.get_all("Requires-Dist") if "extra" not in need]
    assert [need.split(">=")[0] for need in always] == ["numpy", "pyopencl"]
    assert fields["Description-Content-Type"] == "text/markdown"
    assert fields.get_payload().strip() == (clone / "README.md").read_text("utf-8").strip()


with tarfile.open(dist / f"{stem}.tar.gz") as sdist:
    found = {member.name.removeprefix(f"{stem}/") for member in sdist if not member.isdir()}
    wanted = {path for path in tracked if not path.startswith((".ci/", ".github/"))} | {"PKG-INFO"}
    assert found == wanted, found ^ wanted
    assert sdist.getmember(f"{stem}/run").mode & 0o100
    check_metadata(sdist.extractfile(f"{stem}/PKG-INFO").read())

# One wheel serves every Python from 3.10 on, and only this platform.
platform = sysconfig.get_platform().replace("-", "_")
with zipfile.ZipFile(dist / f"{stem}-cp310-abi3-{platform}.whl") as wheel:
    found = {name for name in wheel.namelist() if not name.endswith("/")}
    wanted = {path.removeprefix("python/") for path in tracked if path.startswith("python/clmove/")}
    wanted |= {"clmove/libclmove.so", "clmove/libclmove_mpi.so", "clmove/py.typed"}
    wanted |= {"clmove/_native.abi3.so", "clmove/_native_mpi.abi3.so"}
    records = ("METADATA", "RECORD", "WHEEL", "licenses/LICENSE")
    wanted |= {f"{stem}.dist-info/{name}" for name in records}
    assert found == wanted, found ^ wanted
    check_metadata(wheel.read(f"{stem}.dist-info/METADATA"))

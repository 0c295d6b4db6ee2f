"""The device and the queues of all Python tests, and the seeding of Hypothesis."""

import os
import re
import subprocess
from pathlib import Path

import pyopencl as cl
import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    max_examples=150,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def program():
    """Runs the `clmove` program of the build."""
    path = Path(__file__).parents[2] / "build" / "clmove"

    def run(*arguments, **environment):
        return subprocess.run(
            [path, *arguments], capture_output=True, text=True, env=os.environ | environment
        )

    return run


@pytest.fixture(scope="session")
def context(program):
    """On the device that CLMOVE_DEVICE chooses. PyOpenCL may list devices in another order."""
    info = program("info")
    assert info.returncode == 0, info.stderr
    name = re.search(r"^\d+: (.*) \(chosen\)$", info.stdout, re.MULTILINE)[1]
    devices = [d for p in cl.get_platforms() for d in p.get_devices() if d.name == name]
    return cl.Context(devices[:1])


@pytest.fixture(scope="session")
def queue(context):
    return cl.CommandQueue(context)


@pytest.fixture(scope="session")
def unordered_queue(context):
    queue = cl.CommandQueue(
        context, properties=cl.command_queue_properties.OUT_OF_ORDER_EXEC_MODE_ENABLE
    )
    yield queue
    # As queue_close does in support/device.c, for Intel's runtime.
    queue.finish()
    queue.finish()

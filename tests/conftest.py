import os
import socket
from pathlib import Path

import pytest
from hypothesis import settings

os.environ.update(NO_GCE_CHECK="true", AWS_EC2_METADATA_DISABLED="true")

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

REAL_FLOWS = Path(__file__).parents[2] / "shared" / "flows"


@pytest.fixture(autouse=True)
def loopback_only(monkeypatch):
    """Real exports name other people's buckets, so nothing may leave this machine."""
    connect = socket.socket.connect

    def guarded(self, address):
        if self.family != socket.AF_UNIX and address[0] not in ("127.0.0.1", "::1", "localhost"):
            pytest.fail(f"a test tried to connect to {address}")
        return connect(self, address)

    monkeypatch.setattr(socket.socket, "connect", guarded)


@pytest.fixture(scope="session")
def real_flows():
    """The folder of published Dataprep exports, which belong to others and are not shipped."""
    if not REAL_FLOWS.is_dir():
        pytest.skip("the real exports are not beside this checkout (../shared/flows)")
    return REAL_FLOWS

import getpass
import socket
import subprocess
from collections.abc import Iterator
from pathlib import Path

import pytest

from lab import Json, Lab, program, wait_until


@pytest.fixture
def lab(tmp_path: Path) -> Lab:
    return Lab(tmp_path)


@pytest.fixture(scope="session")
def sshd(tmp_path_factory: pytest.TempPathFactory) -> Iterator[Json]:
    """A real sshd on loopback. It and its client use their own keys and settings, and nothing in ~/.ssh."""
    root = tmp_path_factory.mktemp("sshd")
    for key in ("host_key", "user_key"):
        subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", root / key], check=True)
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    (root / "known_hosts").write_text(f"[127.0.0.1]:{port} {(root / 'host_key.pub').read_text()}")
    (root / "sshd_config").write_text(f"""
        ListenAddress 127.0.0.1:{port}
        HostKey {root}/host_key
        AuthorizedKeysFile {root}/user_key.pub
        AuthenticationMethods publickey
        PermitUserRC no
        SetEnv HOME={root}
        StrictModes no  # the temporary folder's parent is writable by all
        PidFile none
    """)
    (root / "ssh_config").write_text(f"""
        UserKnownHostsFile {root}/known_hosts
        GlobalKnownHostsFile /dev/null
        IdentityAgent none
        IdentitiesOnly yes
        KexAlgorithms curve25519-sha256
    """)
    log = root / "log"
    log.touch()
    with subprocess.Popen([program("sshd"), "-D", "-f", root / "sshd_config", "-E", log]) as server:
        try:
            wait_until(lambda: "listening" in log.read_text() or server.poll() is not None)
            assert server.poll() is None, log.read_text()
            yield {
                "kind": "ssh",
                "host": f"{getpass.getuser()}@127.0.0.1",
                "port": port,
                "identity": str(root / "user_key"),
                "config": str(root / "ssh_config"),
            }
        finally:
            server.terminate()


@pytest.fixture
def board(lab: Lab, sshd: Json) -> Json:
    return sshd | {"name": "board", "folder": str(lab.root / "board")}


@pytest.fixture
def fleet(lab: Lab, board: Json) -> list[Json]:
    """Puts a device of each kind into the experiment."""
    devices = [lab.local("here") | {"folder": str(lab.root / "here")}, board, lab.phone("phone")]
    lab.experiment["devices"] = devices
    return devices

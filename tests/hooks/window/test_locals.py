"""Who counts as a program on this machine. A test can open only loopback sockets, so the rest is judged as data."""

import pytest

from dsh_realms.hosts.dsh.routes import WebRequest, is_local


@pytest.mark.parametrize(
    ("address", "host", "local"),
    [
        ("127.0.0.1", "localhost:3080", True),
        ("::1", "[::1]:3080", True),
        ("::ffff:127.0.0.1", "LOCALHOST", True),
        ("192.0.2.7", "localhost:3080", False),
        ("::ffff:192.0.2.7", "127.0.0.1:3080", False),
        ("", "localhost", False),
        ("127.0.0.1", "", False),
        ("127.0.0.1", "127.0.0.1.example.test", False),
        ("127.0.0.1", "example.test@localhost", False),
    ],
)
def test_both_the_socket_and_the_host_must_be_loopback(address, host, local):
    assert is_local(WebRequest("GET", "/", {}, "", False, address, host)) is local

import sys

from .channel import Channel

if __name__ == "__main__":
    channel = Channel()
    setup = channel.receive()
    if setup:
        import pytest

        from .server import Server

        sys.argv[1:] = setup["args"]
        sys.exit(pytest.main(setup["args"], plugins=[Server(channel, setup)]))

"""A disk that fills up at a given byte."""

import contextlib
import errno
import io
import os
import sys
from functools import partial
from unittest import mock


class CrampedFile(contextlib.AbstractContextManager):
    """A binary file that cannot grow past a size."""

    def __init__(self, file, size):
        self._file, self._size = file, size

    @classmethod
    def open(cls, real_open, size, path, mode="r", *arguments, **options):
        file = real_open(path, mode, *arguments, **options)
        return cls(file, size) if "b" in mode and file.writable() else file

    def write(self, data):
        room = max(self._size - (os.fstat(self.fileno()).st_size if "a" in self.mode else self.tell()), 0)
        self._file.write(data[:room])
        self.flush()
        if len(data) > room:
            raise OSError(errno.EFBIG, os.strerror(errno.EFBIG))
        return len(data)

    def writelines(self, lines):
        self.write(b"".join(lines))

    def __getattr__(self, name):
        return getattr(self._file, name)

    def __exit__(self, *error):
        self.close()


@contextlib.contextmanager
def room_for(size):
    """No file can grow past `size`, and a write that would is cut short, as on a full disk."""
    if sys.platform == "win32":  # it has no such limit, so the files that Python opens are given one
        cramped = partial(CrampedFile.open, io.open, size)
        with mock.patch("builtins.open", cramped), mock.patch("io.open", cramped):
            yield
        return
    import resource

    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)

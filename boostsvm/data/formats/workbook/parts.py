"""The files inside a zipped workbook, which its standards call parts."""

from collections.abc import Iterator
from zipfile import ZipFile

# A part is read in pieces of this size. They are searched several times, within the cache.
_CHUNK_BYTES = 1 << 19


class Parts:
    """Reads parts by name, and keeps track of those that have not been read to their end."""

    def __init__(self, zipped: ZipFile) -> None:
        self._zipped = zipped
        # Like Excel, calamine ignores the case of a name and the direction of its slashes.
        self._members = {self._key(member.filename): member for member in zipped.infolist()}
        self._unread = set(self._members)

    @staticmethod
    def _key(name: str) -> str:
        return name.lower().replace("\\", "/")

    def __contains__(self, name: str) -> bool:
        return self._key(name) in self._members

    def names(self) -> list[str]:
        return list(self._members)

    def chunks(self, name: str) -> Iterator[bytes]:
        """The part's bytes, or none if the workbook lacks it."""
        if name not in self:
            return
        with self._zipped.open(self._members[self._key(name)]) as part:
            while chunk := part.read(_CHUNK_BYTES):
                yield chunk
        self._unread.discard(self._key(name))

    def read(self, name: str) -> bytes:
        return b"".join(self.chunks(name))

    def blocks(self, name: str, closing: bytes) -> Iterator[bytes]:
        """The part in pieces that end with `closing`, but for the last, so that no row is cut."""
        waiting: list[memoryview] = []
        for chunk in self.chunks(name):
            rest = memoryview(chunk)
            last_closing = chunk.rfind(closing)
            if last_closing >= 0:
                end = last_closing + len(closing)
                yield b"".join([*waiting, rest[:end]])
                waiting.clear()
                rest = rest[end:]
            waiting.append(rest)
        yield b"".join(waiting)

    def verify_unread(self) -> None:
        """Reading a part holds it to its stated size and checksum, which calamine does not."""
        for name in sorted(self._unread):
            for _ in self.chunks(name):
                pass

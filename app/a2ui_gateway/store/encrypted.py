"""Encryption at rest, around any store."""

import hashlib
import hmac
import os
from collections.abc import Callable
from functools import lru_cache

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESGCM

from .interface import Log, Store, StoreError, Summary

NONCE_BYTES = 12


def master_key(secret: str) -> bytes:
    # People choose secrets, so guessing is made slow. Replicas must agree, so the salt is fixed.
    return hashlib.scrypt(os.fsencode(secret), salt=b"a2ui-gateway", n=2**14, r=8, p=1, dklen=32)


def key_check(master: bytes) -> str:
    """A value that tells a wrong secret from damaged data."""
    return hmac.digest(master, b"store check", "sha256").hex()


class EncryptedStore:
    """A record opens only under its own conversation, and only as the kind that it was stored as."""

    def __init__(self, inner: Store, master: bytes) -> None:
        self._inner = inner
        self._master = master
        self._cipher = lru_cache(256)(self._derive)

    async def start(self, process: str, changed: Callable[[str | None], None]) -> None:
        await self._inner.start(process, changed)

    async def create(self, key: str, owner: str, label: bytes) -> None:
        await self._inner.create(key, self._pseudonym(owner), _seal(self._cipher(key), b"label", label))

    async def append(self, key: str, entry: bytes, marks: tuple[int, int] = (0, 0)) -> int:
        return await self._inner.append(key, _seal(self._cipher(key), b"entry", entry), marks)

    async def read(self, key: str, after: int) -> Log:
        log = await self._inner.read(key, after)
        cipher = self._cipher(key)
        snapshot = None if log.snapshot is None else _open(cipher, b"snapshot", log.snapshot)
        return Log(log.last, [_open(cipher, b"entry", entry) for entry in log.entries], snapshot, log.mark)

    async def compact(self, key: str, number: int, snapshot: bytes, mark: int = 0) -> None:
        await self._inner.compact(key, number, _seal(self._cipher(key), b"snapshot", snapshot), mark)

    async def owned(self, owner: str) -> list[Summary]:
        return [
            Summary(found.key, _open(self._cipher(found.key), b"label", found.label), found.updated)
            for found in await self._inner.owned(self._pseudonym(owner))
        ]

    async def delete(self, key: str) -> None:
        await self._inner.delete(key)

    async def alive(self, process: str) -> bool:
        return await self._inner.alive(process)

    async def ping(self) -> None:
        await self._inner.ping()

    async def close(self) -> None:
        await self._inner.close()

    def _derive(self, key: str) -> AESGCM:
        # Random nonces are safe for 2**32 records a key, which a fleet can reach and a conversation cannot.
        return AESGCM(hmac.digest(self._master, b"store conversation " + key.encode(), "sha256"))

    def _pseudonym(self, owner: str) -> str:
        return hmac.digest(self._master, b"store owner " + owner.encode(), "sha256")[:16].hex()


def _seal(cipher: AESGCM, kind: bytes, clear: bytes) -> bytes:
    nonce = os.urandom(NONCE_BYTES)
    return nonce + cipher.encrypt(nonce, clear, kind)


def _open(cipher: AESGCM, kind: bytes, sealed: bytes) -> bytes:
    try:
        return cipher.decrypt(sealed[:NONCE_BYTES], sealed[NONCE_BYTES:], kind)
    except (InvalidTag, TypeError, ValueError) as error:
        raise StoreError(
            f"A stored {kind.decode()} does not decrypt: it is damaged, or was written with another secret."
        ) from error

"""AES in Spark's layout, so that either engine decrypts what the other encrypted."""

import os
from typing import Any

from seeknal_dagster.dialects.to_duckdb.functions.definition import VARIES, Category
from seeknal_dagster.dialects.to_duckdb.semantics.python_functions import python_function
from seeknal_dagster.dialects.to_duckdb.semantics.values import Value, fail, typed, unless_null
from seeknal_dagster.engines.datatypes import BINARY, STRING
from seeknal_dagster.errors import BuildError

category = Category("Crypto")

_BLOCK = 16
_IV_SIZES = {"GCM": 12, "CBC": 16, "ECB": 0}
_SETTINGS = "key: binary, mode: string = 'GCM', padding: string = 'DEFAULT'"
_KEY = "0123456789abcdef"


def _checked_mode(key: bytes, mode: str, padding: str, aad: bytes) -> str:
    mode = mode.upper()
    if len(key) not in (16, 24, 32):
        raise BuildError(f"An AES key has 16, 24 or 32 bytes, and this one has {len(key)}.")
    if mode not in _IV_SIZES or padding.upper() not in (
        "DEFAULT",
        "NONE" if mode == "GCM" else "PKCS",
    ):
        raise BuildError("AES takes the mode GCM with padding NONE, or CBC or ECB with PKCS.")
    if aad and mode != "GCM":
        raise BuildError("Only the AES mode GCM takes `aad`.")
    return mode


def _block_cipher(key: bytes, iv: bytes) -> Any:
    from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes

    return Cipher(algorithms.AES(key), modes.CBC(iv) if iv else modes.ECB())


@python_function(BINARY, BINARY, STRING, STRING, BINARY, BINARY, returns=BINARY, is_random=True)
def _encrypt(plain: bytes, key: bytes, mode: str, padding: str, iv: bytes, aad: bytes) -> bytes:
    from cryptography.hazmat.primitives.ciphers.aead import AESGCM

    mode = _checked_mode(key, mode, padding, aad)
    iv = iv or os.urandom(_IV_SIZES[mode])
    if len(iv) != _IV_SIZES[mode]:
        raise BuildError(f"The AES mode {mode} takes an `iv` of {_IV_SIZES[mode]} bytes.")
    if mode == "GCM":
        return iv + AESGCM(key).encrypt(iv, plain, aad)
    missing = _BLOCK - len(plain) % _BLOCK
    return iv + bytes(_block_cipher(key, iv).encryptor().update(plain + bytes([missing]) * missing))


@python_function(BINARY, BINARY, STRING, STRING, BINARY, returns=BINARY)
def _decrypt(sealed: bytes, key: bytes, mode: str, padding: str, aad: bytes) -> bytes | None:
    from cryptography.exceptions import InvalidTag
    from cryptography.hazmat.primitives.ciphers.aead import AESGCM
    from cryptography.hazmat.primitives.padding import PKCS7

    try:
        mode = _checked_mode(key, mode, padding, aad)
        iv, body = sealed[: _IV_SIZES[mode]], sealed[_IV_SIZES[mode] :]
        if mode == "GCM":
            return AESGCM(key).decrypt(iv, body, aad)
        decryptor, unpadder = _block_cipher(key, iv).decryptor(), PKCS7(_BLOCK * 8).unpadder()
        return unpadder.update(decryptor.update(body) + decryptor.finalize()) + unpadder.finalize()
    except BuildError, InvalidTag, ValueError:
        return None


def _aes_decrypt(*arguments: Value) -> Value:
    failure = unless_null(
        fail("AES decryption failed: check the key, the mode and the data"), *arguments
    )
    return typed(f"coalesce({_decrypt(*arguments)}, {failure})", BINARY)


category.add(
    f"aes_encrypt(input: binary, {_SETTINGS}, iv: binary = '', aad: binary = '')",
    "Encrypts with a key of 16, 24 or 32 bytes, in the mode `GCM`, `CBC` or `ECB`. "
    "The result starts with the IV, which is random by default.",
    ("'secret'", _KEY, VARIES),
    _encrypt,
)
category.add(
    f"aes_decrypt(input: binary, {_SETTINGS}, aad: binary = '')",
    "Decrypts to bytes. Follow it with `to_string` for text.",
    (f"aes_encrypt('secret', '{_KEY}')", _KEY, "secret"),
    _aes_decrypt,
    lenient="try_aes_decrypt",
)
category.add(
    f"try_aes_decrypt(input: binary, {_SETTINGS}, aad: binary = '')",
    "As `aes_decrypt`, with NULL where the key or the data is wrong.",
    ("X'00'", _KEY, None),
    _decrypt,
)

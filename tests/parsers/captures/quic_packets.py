"""QUIC's Initial packets, protected as RFC 9001 says, with none of the product's code."""

from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes
from cryptography.hazmat.primitives.ciphers.aead import AESGCM
from cryptography.hazmat.primitives.hashes import SHA256
from cryptography.hazmat.primitives.hmac import HMAC
from cryptography.hazmat.primitives.kdf.hkdf import HKDFExpand

VERSION_2 = 0x6B3343CF
ACK = b"\2\0\0\0\0"
_FIRST = "38762cf7f55934b34d179ae6a4c80cadccbb7f0a", b"quic", 0xC0
_SECOND = "0dede3def700a6db819381be6e269dcbf9bd2ed9", b"quicv2", 0xD0


def _counted(data):
    return bytes([len(data)]) + data


def _varint(number):
    return (0x4000 | number).to_bytes(2)


def _expand(secret, label, size):
    return HKDFExpand(SHA256(), size, size.to_bytes(2) + _counted(b"tls13 " + label) + b"\0").derive(secret)


def crypto(offset, data):
    return b"\6" + _varint(offset) + _varint(len(data)) + data


def initial(frames, number=0, version=1, key_id=b"first id", from_server=False, to=None, source=b"client"):
    salt, label, first = _SECOND if version == VERSION_2 else _FIRST
    (extract := HMAC(bytes.fromhex(salt), SHA256())).update(key_id)
    secret = _expand(extract.finalize(), b"server in" if from_server else b"client in", 32)
    frames = frames.ljust(1200, b"\0")
    middle = (
        version.to_bytes(4) + _counted(to or key_id) + _counted(source) + b"\0" + _varint(len(frames) + 17)
    )
    nonce = (int.from_bytes(_expand(secret, label + b" iv", 12)) ^ number).to_bytes(12)
    header = bytes([first, *middle, number])
    sealed = AESGCM(_expand(secret, label + b" key", 16)).encrypt(nonce, frames, header)
    masking = Cipher(algorithms.AES(_expand(secret, label + b" hp", 16)), modes.ECB()).encryptor()
    mask = masking.update(sealed[3:19])
    return bytes([first ^ mask[0] & 0x0F, *middle, number ^ mask[1]]) + sealed

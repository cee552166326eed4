"""Verifies a DSSE envelope with securesystemslib, in-toto's own library, and prints its payload.

Usage: envelope.py ENVELOPE PUBLIC.pem
"""

import hashlib
import json
import sys
from pathlib import Path

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PublicKey
from cryptography.hazmat.primitives.serialization import load_pem_public_key
from securesystemslib.dsse import Envelope
from securesystemslib.signer import SSlibKey  # type: ignore[attr-defined]

public = load_pem_public_key(Path(sys.argv[2]).read_bytes())
assert isinstance(public, Ed25519PublicKey)
key = SSlibKey.from_crypto(public, keyid=hashlib.sha256(public.public_bytes_raw()).hexdigest())
envelope = Envelope.from_dict(json.loads(Path(sys.argv[1]).read_bytes()))
envelope.verify([key], threshold=1)
assert envelope.payload_type == "application/vnd.in-toto+json"
print(envelope.payload.decode())

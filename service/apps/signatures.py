"""Signing a delivery as Standard Webhooks prescribes."""

import hmac
from base64 import b64encode


def key_for(installation_secret: bytes, webhook_id: str) -> bytes:
    return hmac.digest(installation_secret, f"webhook {webhook_id}".encode(), "sha256")


def as_secret(key: bytes) -> str:
    return f"whsec_{b64encode(key).decode()}"


def signed_headers(key: bytes, delivery_id: str, seconds: int, body: bytes) -> dict[str, str]:
    signature = hmac.digest(key, b"%b.%d.%b" % (delivery_id.encode(), seconds, body), "sha256")
    return {
        "content-type": "application/json",
        "user-agent": "Manille-Webhooks",
        "webhook-id": delivery_id,
        "webhook-timestamp": str(seconds),
        "webhook-signature": f"v1,{b64encode(signature).decode()}",
    }

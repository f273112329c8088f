"""Exit with 0 if the server in this container is healthy, whether or not it uses TLS."""

import ssl
import sys
from contextlib import closing
from http.client import HTTPConnection, HTTPException, HTTPSConnection


def is_healthy(connection: HTTPConnection) -> bool:
    with closing(connection):
        try:
            connection.request("GET", "/healthz")
            return connection.getresponse().status == 200
        except (OSError, HTTPException):
            return False


def main(port: int = 8080) -> int:
    # The certificate is for the server's public name, and the request carries no secret.
    trusting = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    trusting.check_hostname, trusting.verify_mode = False, ssl.CERT_NONE
    plain = HTTPConnection("127.0.0.1", port, timeout=4)
    secure = HTTPSConnection("127.0.0.1", port, timeout=4, context=trusting)
    return 0 if is_healthy(plain) or is_healthy(secure) else 1


if __name__ == "__main__":
    sys.exit(main())

"""Getting a catalogue file into the data folder, checked."""

import gzip
import hashlib
import io
import sys
import time
import zipfile
import zlib
from collections.abc import Sequence
from pathlib import Path

from bench import InputError, atomic, data_folder

# In seconds: the wait for a server's answer, the pauses between attempts, and the longest that a server may ask for.
TIMEOUT, PAUSES, MAX_PAUSE = 20.0, (1.0, 2.0, 4.0), 120.0
_PASSING_STATUSES = {408, 429, 500, 502, 503, 504}


class _Failure(Exception):
    """Why an address gave no file. `pause` is the least wait before another attempt, or None if that is pointless."""

    def __init__(self, reason: str, pause: float | None = None) -> None:
        super().__init__(reason)
        self.pause = pause


def obtain(name: str, sha256: str, addresses: Sequence[str]) -> Path:
    """Find a file in the data folder, or download it.

    Parameters
    ----------
    name
        The file's place in the data folder.
    sha256
        The file's checksum. A text file may differ in its line ends.
    addresses
        Tried in turn. Each may serve the file itself, the file in gzip, or a zip archive that holds it.

    Returns
    -------
    Path
        The file.
    """
    path = data_folder() / name
    if path.is_file():
        if not _matches(path.read_bytes(), sha256):
            raise InputError(f"{path} has the wrong checksum. Move it away, and it will be downloaded again.")
        return path
    failures = []
    for address in addresses:
        try:
            content = _unpacked(_download(address), path.name, sha256)
        except _Failure as failure:
            failures.append(f"  {address}  ({failure})")
            continue
        with atomic(path) as draft:
            draft.write_bytes(content)
        print(f"Downloaded {name}", file=sys.stderr)
        return path
    raise InputError(
        "\n".join([f"The file {name} is missing and could not be downloaded from:", *failures])
        + f"\nGet it from there, unpack it if need be, and put it at {path}. BENCH_DATA moves that folder."
    )


def _matches(content: bytes, sha256: str) -> bool:
    """Whether `content` has this checksum, as it is or, if it is text, with other line ends."""
    if hashlib.sha256(content).hexdigest() == sha256:
        return True
    lines = [] if b"\0" in content else content.splitlines()
    texts = (end.join(lines) + last for end in (b"\n", b"\r\n", b"\r") for last in (end, b""))
    return any(hashlib.sha256(text).hexdigest() == sha256 for text in texts)


def _unpacked(content: bytes, name: str, sha256: str) -> bytes:
    # Some files are archives by nature, and stay so.
    if _matches(content, sha256):
        return content
    try:
        if content.startswith(b"\x1f\x8b"):
            content = gzip.decompress(content)
        elif content.startswith(b"PK"):
            with zipfile.ZipFile(io.BytesIO(content)) as archive:
                content = next((archive.read(each) for each in archive.namelist() if Path(each).name == name), b"")
    except (OSError, EOFError, zlib.error, zipfile.BadZipFile) as error:
        raise _Failure("a damaged archive") from error
    if not _matches(content, sha256):
        raise _Failure("wrong checksum")
    return content


def _download(address: str) -> bytes:
    """What `address` serves. After a failure that may pass, it is asked again, with growing pauses."""
    for usual in PAUSES:
        try:
            return _request(address)
        except _Failure as failure:
            if failure.pause is None:
                raise
            if failure.pause > MAX_PAUSE:
                raise _Failure(f"{failure}, and the server asks for a wait of {failure.pause:.0f} s") from failure
            pause = max(usual, failure.pause)
            print(f"{address}: {failure}. Trying again in {pause:.0f} s.", file=sys.stderr)
            time.sleep(pause)
    return _request(address)


def _request(address: str) -> bytes:
    import requests
    from tqdm import tqdm
    from urllib3.exceptions import MaxRetryError

    try:
        with requests.get(address, stream=True, timeout=TIMEOUT) as response:
            if not response.ok:
                pause = _seconds(response.headers.get("Retry-After", "0"))
                raise _Failure(
                    f"HTTP {response.status_code}", pause if response.status_code in _PASSING_STATUSES else None
                )
            received, size = io.BytesIO(), response.headers.get("Content-Length", "")
            with tqdm(
                total=int(size) if size.isdecimal() else None, unit="B", unit_scale=True, leave=False, disable=None
            ) as bar:
                for chunk in response.iter_content(2**16):
                    bar.update(received.write(chunk))
            return received.getvalue()
    except requests.exceptions.SSLError as error:
        raise _Failure(
            "a TLS error: the server's certificate is not trusted, or the secure connection failed"
        ) from error
    except requests.RequestException as error:
        # requests reports a server that was never reached with this cause. Offline, waiting would not help.
        if error.args and isinstance(error.args[0], MaxRetryError):
            raise _Failure("the connection failed") from error
        raise _Failure("the connection failed before the file was complete", 0) from error


def _seconds(retry_after: str) -> float:
    """The wait that a Retry-After header asks for, as a number of seconds or as a date."""
    from urllib3.exceptions import InvalidHeader
    from urllib3.util import Retry

    try:
        return Retry().parse_retry_after(retry_after)
    except InvalidHeader:
        return 0

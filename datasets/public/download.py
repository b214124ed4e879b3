"""Getting a catalogue file into the data folder, checked."""

import gzip
import hashlib
import io
import sys
import zipfile
import zlib
from collections.abc import Sequence
from pathlib import Path

from bench import InputError, data_folder

TIMEOUT = 20


def obtain(name: str, sha256: str, addresses: Sequence[str]) -> Path:
    """The file `name` of the data folder. If it is missing, `addresses` are tried in turn.

    An address may serve the file itself, the file in gzip, or a zip archive that holds it.
    `sha256` is that of the file itself.
    """
    path = data_folder() / name
    if path.is_file():
        if hashlib.sha256(path.read_bytes()).hexdigest() != sha256:
            raise InputError(f"{path} has the wrong checksum. Move it away, and it will be downloaded again.")
        return path
    import pooch

    def download(address: str, target: str, _: object) -> None:
        received = io.BytesIO()
        pooch.HTTPDownloader(progressbar=sys.stderr.isatty(), timeout=TIMEOUT, chunk_size=2**16)(
            address, received, None
        )
        Path(target).write_bytes(_unpacked(received, path.name))

    pooch.get_logger().setLevel("WARNING")
    failures = []
    for address in addresses:
        try:
            # pooch checks the checksum on a temporary file, and only then moves that into place.
            pooch.retrieve(address, f"sha256:{sha256}", path.name, path.parent, downloader=download)  # type: ignore[arg-type, unused-ignore]
        except (OSError, ValueError, EOFError, zlib.error, zipfile.BadZipFile) as error:
            failures.append(f"  {address}  ({_reason(error)})")
        else:
            print(f"Downloaded {name}", file=sys.stderr)
            return path
    raise InputError(
        "\n".join([f"The file {name} is missing and could not be downloaded from:", *failures])
        + f"\nGet it from there, unpack it if need be, and put it at {path}. BENCH_DATA moves that folder."
    )


def _unpacked(received: io.BytesIO, name: str) -> bytes:
    content = received.getvalue()
    # An R data file is gzip by nature, and stays so.
    if content.startswith(b"\x1f\x8b") and not name.endswith(".rda"):
        return gzip.decompress(content)
    if content.startswith(b"PK"):
        with zipfile.ZipFile(received) as archive:
            return next((archive.read(each) for each in archive.namelist() if Path(each).name == name), b"")
    return content


def _reason(error: Exception) -> str:
    if isinstance(error, ValueError) and "hash" in str(error):
        return "wrong checksum"
    if (response := getattr(error, "response", None)) is not None:
        return f"HTTP {response.status_code}"
    if isinstance(error, OSError):
        return error.strerror if isinstance(error.strerror, str) else "the connection failed"
    return "a damaged archive"

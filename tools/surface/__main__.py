"""Checks that all that was released is still there, and that all that is there is recorded.

    python3 tools/surface check LIBRARY
    python3 tools/surface record LIBRARY    adds what is new to the record and to tab completion

A released item may go or change only if CHANGELOG.md has its name in backticks under Unreleased. Then `record` drops
its line.

Run it from the project's root, after make.
"""

import hashlib
import sys
from collections.abc import Iterator
from pathlib import Path

import c_interface
import changelog
import listings
import scripts

RECORD = Path("tests/surface/released.txt")
HEADING = "# What programs and stored files may rely on. `make surface` adds to it. Only CHANGELOG.md can remove a line.\n"


def fixtures() -> Iterator[str]:
    """A fixture that was written again would no longer be what an earlier release stored."""
    # Each has its version in its name, or in its folder's.
    for file in filter(Path.is_file, [*Path().glob("tests/data/*_[0-9]*"), *Path().glob("tests/data/*_[0-9]*/*")]):
        yield f"fixture {file.as_posix()} {hashlib.sha256(file.read_bytes()).hexdigest()[:16]}"


def main(action: str, library: str) -> int:
    lines = RECORD.read_text(encoding="utf-8").splitlines() if RECORD.exists() or action == "check" else []
    recorded = {line for line in lines if not line.startswith("#")}
    found = {*c_interface.items(Path(library)), *scripts.items(recorded), *fixtures()}
    # What is written today may move on to a new version, but only with a fixture.
    formats = {item for item in found if item.startswith("format ")}
    surface = found - formats

    gone = recorded - surface
    broken = gone - changelog.explained(gone)
    faults = [f"Released, but gone or changed: {item}" for item in sorted(broken)]
    if broken:
        faults.append(f"Where that is meant, explain it in {changelog.CHANGELOG} under Unreleased, with its `name`.")
    for item in sorted(formats):
        if item.replace("format", "stored", 1) not in surface:
            faults.append(f"No fixture in tests/data has the {item}.")
    if action == "record" and not broken:
        RECORD.write_text(HEADING + "".join(f"{item}\n" for item in sorted(surface)), encoding="utf-8")
        listings.COMPLETION.write_text(listings.completion(surface), encoding="utf-8")
        print(f"Added {len(surface - recorded)} items to {RECORD}, and removed {len(gone)}.")
    elif action == "check":
        faults += [f"New, so run `make surface`: {item}" for item in sorted(surface - recorded)]
        if listings.COMPLETION.read_text(encoding="utf-8") != listings.completion(surface):
            faults.append(f"{listings.COMPLETION} is stale; run `make surface`.")
    faults += listings.faults_of_contents()
    for fault in faults:
        print(fault, file=sys.stderr)
    return int(bool(faults))


if len(sys.argv) != 3 or sys.argv[1] not in ("check", "record"):
    sys.exit(__doc__)
sys.exit(main(*sys.argv[1:]))

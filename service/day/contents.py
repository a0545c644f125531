"""Finding a folder's logs, and whether it holds all that its download saved and no more."""

from collections import defaultdict
from pathlib import Path

import msgspec

from service.day import folder as f
from service.day.logs import LogFile
from service.day.report import Problem, Tally
from service.log.receipts import Receipt

_OF_A_DOWNLOAD = (f.ENTRIES, f.EDGES, f.DAILY_REPORT)
_AGAIN = "Run `vingtun download` again."


class Contents:
    """A folder's files, sorted into logs, problems, and those that are no concern of ours."""

    def __init__(self, folder: Path) -> None:
        self.problems, self.skipped = Tally[Problem](), Tally[str]()
        self.manifest = self._manifest(folder)
        self.logs: list[LogFile] = []
        # The tables whose logs were saved, and are gone.
        self.missing: list[str] = []
        paths = sorted(it for it in folder.iterdir() if not it.name.startswith("."))
        receipts = self._superseded(paths)
        for path in paths:
            self._sort(path, receipts[path.name.partition(".")[0]])
        if self.manifest and self.manifest.finished:
            self._compare(folder, self.manifest)
        elif not (self.logs or self.problems.count):
            self.complain(".", f"It holds no log. A log's name ends in {f.LOG_SUFFIX}.")

    def complain(self, name: str, detail: str) -> None:
        self.problems.add(Problem(name, detail))

    def _manifest(self, folder: Path) -> f.Manifest | None:
        try:
            manifest = f.read_manifest(folder)
        except (OSError, msgspec.DecodeError) as error:
            self.complain(f.MANIFEST, f"It is damaged, or from a newer Vingtun: {error}.")
            return None
        if manifest and not manifest.finished:
            self.complain(f.MANIFEST, f"The download did not finish. {_AGAIN}")
        elif not manifest and any((folder / name).exists() for name in _OF_A_DOWNLOAD):
            self.complain(f.MANIFEST, "It is missing, so nothing says what the folder should hold.")
        return manifest

    def _superseded(self, paths: list[Path]) -> dict[str, list[Receipt]]:
        receipts = defaultdict(list)
        for path in paths:
            if path.suffix == f.SUPERSEDED_SUFFIX and path.is_file():
                if signature := f.signature_of(path):
                    receipts[path.name.partition(".")[0]].append(signature.receipt)
                else:
                    self.complain(path.name, "It does not end with a signature.")
        return receipts

    def _sort(self, path: Path, receipts: list[Receipt]) -> None:
        name, manifest = path.name, self.manifest
        if name in (f.MANIFEST, *_OF_A_DOWNLOAD) or path.suffix == f.SUPERSEDED_SUFFIX:
            return
        if path.suffix == f.PART_SUFFIX:
            if not manifest or manifest.finished:
                self.complain(name, "It is part of a file whose download did not finish.")
        elif not (path.suffix.lower() in (f.LOG_SUFFIX, ".jsonl") or name.startswith("tbl_")):
            self.skipped.add(name)
        elif not path.is_file():
            self.complain(name, "It is named like a log, but is not a file.")
        elif (
            manifest and manifest.finished and name.removesuffix(f.LOG_SUFFIX) not in manifest.logs
        ):
            self.complain(name, "It is not part of the download, and was not read.")
        else:
            self.logs.append(LogFile(path, path.stat().st_size, receipts))

    def _compare(self, folder: Path, manifest: f.Manifest) -> None:
        for table_id in manifest.logs:
            if not (folder / (name := table_id + f.LOG_SUFFIX)).is_file():
                self.missing.append(table_id)
                self.complain(name, f"It is missing. {_AGAIN}")
        for name in manifest.other_files:
            if not (folder / name).is_file():
                self.complain(name, f"It is missing. {_AGAIN}")
            elif f.digest_of(folder / name) != manifest.digests.get(name):
                self.complain(name, "It has changed since it was downloaded.")

"""Real git repositories for tests."""

import os
import subprocess

ENVIRONMENT = {
    "GIT_CONFIG_GLOBAL": os.devnull,
    "GIT_CONFIG_NOSYSTEM": "1",
    **{f"GIT_{role}_NAME": "test" for role in ("AUTHOR", "COMMITTER")},
    **{f"GIT_{role}_EMAIL": "test@example.invalid" for role in ("AUTHOR", "COMMITTER")},
}


class Repo:
    def __init__(self, folder):
        self.folder = folder
        folder.mkdir(parents=True, exist_ok=True)
        if not (folder / ".git").exists():
            self.git("init", "--quiet", "--initial-branch=main")

    def git(self, *arguments, feed=None):
        return subprocess.run(
            ["git", "-c", "protocol.file.allow=always", *map(str, arguments)],
            cwd=self.folder,
            env=os.environ | ENVIRONMENT,
            input=feed,
            capture_output=True,
            text=True,
            check=True,
        ).stdout.strip()

    def write(self, files):
        for name, text in files.items():
            (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
            (self.folder / name).write_text(text)

    def commit(self, files=None, subject="Change"):
        """Returns the short hash."""
        self.write(files or {})
        self.git("add", "--", *files or ())
        self.git("commit", "--quiet", "--allow-empty", "-m", subject)
        return self.git("rev-parse", "--short", "HEAD")

    def grow(self, contents):
        """A first history in one go: the commit `Change N` for each mapping of ASCII files."""
        stream = ""
        for number, files in enumerate(contents):
            subject = f"Change {number}"
            stream += f"commit refs/heads/main\ncommitter test <> {10**9 + number} +0000\n"
            stream += f"data {len(subject)}\n{subject}\n"
            for name, text in files.items():
                stream += f"M 644 inline {name}\ndata {len(text)}\n{text}\n"
        self.git("fast-import", "--quiet", feed=stream)
        self.git("reset", "--hard", "--quiet")
        return self.git("log", "--reverse", "--format=%h").split()

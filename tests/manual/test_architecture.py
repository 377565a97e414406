"""What docs/architecture.md says of the code's layout."""

import re

from tests.support.project import REPOSITORY

PAGE = (REPOSITORY / "docs/architecture.md").read_text()
PACKAGE = REPOSITORY / "workflow/benchsweep"


def test_a_package_imports_only_from_those_above_it_in_the_table():
    rows = re.findall(r"^\| (`\w+`(?:, `\w+`)*) \|", PAGE, re.MULTILINE)
    order = re.findall(r"\w+", " ".join(rows))
    folders = {path.parent.name for path in PACKAGE.glob("*/__init__.py")}
    assert folders - set(order) == {"suites", "starter"}
    upward = [
        f"{path.relative_to(PACKAGE)} imports {other}"
        for place, name in enumerate(order)
        for path in [*(PACKAGE / name).rglob("*.py"), *PACKAGE.glob(f"{name}.py")]
        for other in re.findall(r"^ *from benchsweep(?:\.| import )(\w+)", path.read_text(), re.M)
        if other in order[place + 1 :]
    ]
    assert not upward

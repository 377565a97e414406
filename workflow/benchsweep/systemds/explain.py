"""Reads the tree of blocks out of `-explain runtime` text, whatever is printed around it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from benchsweep.errors import UserError
from benchsweep.systemds.instruction import TYPE_SUFFIX
from benchsweep.text import decode_file, plain

BLOCKS = ("GENERIC", "IF", "ELSE", "WHILE", "FOR", "PARFOR")
_BACKENDS = ("CP", "SPARK", "SP", "GPU", "FED", "OOC")
_START = re.compile(r"--(FUNCTIONS|MAIN PROGRAM)\s*")
_NODE = re.compile(r"((?:--)+)([^-\s].*)")
_CERTAIN_NODE = re.compile(rf"-+({'|'.join(BLOCKS + _BACKENDS)}) ")
_SIZE = re.compile(r"PROGRAM \( size CP/\w+ = (\d{1,9})/")
_HOW = "Save the output of `systemds SCRIPT -exec singlenode -explain runtime`."


@dataclass
class PlanNode:
    """A line without its dashes, and the lines that are indented under it."""

    line: int
    text: str
    children: list["PlanNode"] = field(default_factory=list)

    @property
    def kind(self) -> str:
        return self.text.partition(" ")[0]

    @property
    def is_block(self) -> bool:
        return self.kind in BLOCKS


@dataclass
class RuntimePlan:
    path: Path
    main: PlanNode
    #: By `namespace::name`.
    functions: dict[str, PlanNode]
    #: Every instruction, in the order of the text.
    instructions: list[PlanNode]
    #: How many instructions the header announces.
    announced: int

    def error(self, node: PlanNode, message: str) -> UserError:
        return UserError(f"{self.path}:{node.line}: {message}")


def read_plan(path: Path) -> RuntimePlan:
    try:
        lines = plain(decode_file(path.read_bytes())).split("\n")
    except OSError as error:
        raise UserError(f"{path}: cannot read the plan: {error.strerror}. {_HOW}") from None
    start = next((index for index, text in enumerate(lines) if _START.fullmatch(text)), None)
    if start is None or any("# EXPLAIN (HOPS)" in text for text in lines[:start]):
        raise UserError(f"{path}:1: this is not a SystemDS runtime plan. {_HOW}")

    root = PlanNode(0, "")
    ancestors, instructions = [root], []
    for depth, node in _nodes(path, lines, start):
        if depth > len(ancestors):
            raise UserError(f"{path}:{node.line}: this line has too many dashes. {_HOW}")
        del ancestors[depth:]
        if not _may_hold(ancestors, node):
            cause = f"'{node.text[:40]}' does not belong here. A file holds one whole plan."
            raise UserError(f"{path}:{node.line}: {cause} {_HOW}")
        ancestors[-1].children.append(node)
        ancestors.append(node)
        if node.kind in _BACKENDS:
            instructions.append(node)

    if not instructions or root.children[-1].kind != "MAIN":
        raise UserError(f"{path}:{ancestors[-1].line}: the plan ends before its program. {_HOW}")
    functions = {
        node.text.split()[1]: node
        for section in root.children[:-1]
        for node in section.children
        if "::" in node.text and "(unoptimized)" not in node.text
    }
    size = _SIZE.match(lines[start - 1])
    return RuntimePlan(
        path, root.children[-1], functions, instructions, int(size[1]) if size else 0
    )


def _nodes(path: Path, lines: list[str], start: int) -> Iterator[tuple[int, PlanNode]]:
    """Each node with its depth. What the program printed after the plan is left out."""
    last = max((i for i, text in enumerate(lines) if _CERTAIN_NODE.match(text)), default=start)
    index = start
    while index <= last or (index < len(lines) and lines[index].startswith("--")):
        end = index + 1
        if match := _NODE.fullmatch(lines[index]):
            if _CERTAIN_NODE.match(lines[index]):
                end = _end_of_instruction(lines, index)
            text = "\n".join([match[2], *lines[index + 1 : end]])
            yield len(match[1]) // 2, PlanNode(index + 1, text.rstrip())
        elif lines[index].strip():
            cause = f"'{lines[index][:40]}' is no line of a plan. A file holds one whole plan."
            raise UserError(f"{path}:{index + 1}: {cause} {_HOW}")
        index = end


def _end_of_instruction(lines: list[str], index: int) -> int:
    """A string with line breaks runs on, up to a line that has the instruction's last operand."""
    end = index + 1
    for following in range(index + 1, len(lines)):
        if _CERTAIN_NODE.match(lines[following]) or _START.fullmatch(lines[following]):
            break
        if TYPE_SUFFIX.search(lines[following]) and not _NODE.match(lines[following]):
            end = following + 1
    return end


def _may_hold(ancestors: list[PlanNode], node: PlanNode) -> bool:
    parent = ancestors[-1]
    previous = parent.children[-1].kind if parent.children else None
    if len(ancestors) == 1:
        return node.kind in ("FUNCTIONS", "MAIN") and previous != "MAIN"
    if any(ancestor.text == "FUNCTION CALL GRAPH" for ancestor in ancestors[2:3]):
        return True
    if parent.kind == "FUNCTIONS":
        return node.text.startswith("FUNCTION ")
    if parent.kind in ("MAIN", "FUNCTION", *BLOCKS[1:]):
        return previous == "IF" if node.kind == "ELSE" else node.kind in BLOCKS + _BACKENDS
    return parent.kind == "GENERIC" and node.kind in _BACKENDS

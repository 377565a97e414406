"""Cuts an instruction's text into its opcode and operands."""

import re
from dataclasses import dataclass
from typing import NamedTuple

from benchsweep.systemds.refusal import Refusal

TYPE_SUFFIX = re.compile(
    r"\.(?P<kind>MATRIX|SCALAR|FRAME|LIST|TENSOR|UNKNOWN)\.(?P<type>[A-Z][A-Z0-9]*)"
    r"(?:\.(?P<literal>true|false))?(?= |\Z)"
)


class Operand(NamedTuple):
    #: A variable's name, or a literal's value.
    name: str
    kind: str = "MATRIX"
    literal: bool = False

    @property
    def is_matrix(self) -> bool:
        return self.kind in ("MATRIX", "FRAME")


@dataclass(frozen=True)
class Instruction:
    opcode: str
    #: All that follows the opcode.
    text: str
    #: The operands that have a type. In most instructions the last one is the result.
    operands: list[Operand]
    #: The words without a type that stand before the last operand, and those after it.
    words: list[str]
    flags: list[str]

    @property
    def parameters(self) -> dict[str, str]:
        """The `key=value` words. A scalar that is known only at run time is `¶name¶`."""
        pairs = (word.partition("=") for word in self.words)
        return {key: value for key, _, value in pairs}


def parse_instruction(text: str) -> Instruction:
    backend, opcode, rest = [*text.split(" ", 2), "", ""][:3]
    if backend != "CP":
        raise Refusal(
            f"{opcode} is unsupported: it runs on {backend}, and only a single node's CPU is "
            "modelled. Compile the script with `-exec singlenode`."
        )
    return parse_operands(opcode, rest)


def parse_operands(opcode: str, text: str) -> Instruction:
    operands, words, position = [], [], 0
    for suffix in TYPE_SUFFIX.finditer(text):
        name, literal = text[position : suffix.start()], suffix["literal"] == "true"
        # Strings are not quoted, so all the words since the last operand belong to one.
        if not (literal and suffix["type"] == "STRING"):
            *before, name = name.split(" ")
            words += before
        operands.append(Operand(name, suffix["kind"], literal))
        position = suffix.end() + 1
    return Instruction(opcode, text, operands, words, text[position:].split())


def malformed(opcode: str) -> Refusal:
    return Refusal(
        f"the operands of {opcode} are not as SystemDS 3 prints them. "
        "Is the line cut short, or edited?"
    )


def unsupported(what: str) -> Refusal:
    return Refusal(
        f"{what} is unsupported: the model has no cost for it, so the program gets no estimate. "
        "Estimate the script without that statement, or measure it."
    )

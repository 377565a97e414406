"""Tables hold `16` beside `auto` as text. An expression still gets the number."""

from collections.abc import Mapping
from typing import Any

from benchsweep.config.expressions import Evaluator, Expression
from benchsweep.errors import UserError

#: For each such parameter, its numbers and booleans by their text.
Untexted = Mapping[str, Mapping[str, Any]]


def with_numbers(expression: Expression, untexted: Untexted) -> Evaluator:
    """One that treats the value as text, as `b == '16'` and `'tile' + b` do, gets the text."""
    as_text = {it.name for it in expression.comparisons if it.constant in untexted.get(it.name, ())}
    names = [name for name in expression.names - as_text if untexted.get(name)]
    if not names:
        return expression

    def evaluate(params: Mapping[str, Any]) -> Any:
        meant = {name: untexted[name].get(params[name], params[name]) for name in names}
        try:
            return expression({**params, **meant})
        except UserError as error:
            try:
                return expression(params)
            except UserError:
                raise error from None

    return evaluate

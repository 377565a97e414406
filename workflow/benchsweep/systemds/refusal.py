"""Why a plan gets no estimate. One refused instruction refuses the whole program."""


class Refusal(Exception):
    """The cause and the cure. Whoever knows the file and the line makes a `UserError` of it."""

"""What the report's words mean."""

#: Each verdict, surest first, with the mark that follows a leader's name and its meaning.
VERDICTS = {
    "clear": ("", "all others are shown to be behind"),
    "tie": ("=", "a rival is shown to be within the margin"),
    "undecided": ("?", "the launches so far do not settle it"),
    "untested": ("~", "one number each, so no test was possible"),
    "unopposed": ("!", "no other candidate has a usable result"),
    "none": ("", "no candidate has a usable result"),
}
STANDINGS = {
    "best": "it has the best value",
    "equivalent": "shown to be within the margin of the leader",
    "unresolved": "shown neither to be behind the leader nor to be within the margin",
    "slower": "shown to be behind the leader",
    "excluded": "it failed, gave a wrong answer or has no result, so it cannot win",
}
#: The statuses other than `ok`, gravest first, each with what it says of a point.
STATUSES = {
    "failed": "failed",
    "timeout": "timed out",
    "wrong": "gave a wrong answer",
    "invalid": "gave no usable number",
    "flaky": "failed in some launches",
    "skipped": "skipped",
}
#: Of a change against the baseline, worst first.
OUTCOMES = {
    "failed": "it crashed, timed out or gave a wrong answer",
    "missing": "only the baseline has it",
    "worse": "shown to be worse than the baseline",
    "undecided": "the launches so far show neither a change nor that there is none",
    "untested": "one number each, so no test was possible",
    "same": "shown to be within the margin of the baseline",
    "better": "shown to be better than the baseline",
    "new": "the baseline does not have it",
}
#: The words that the page shows as badges.
BADGES = {"ok", *VERDICTS, *STANDINGS, *STATUSES, *OUTCOMES}

WINNER_COLUMNS = {
    "lead": "the runner-up's ratio to the leader",
    "not beaten": "the rivals that may be as good",
    "vs baseline": "the value over that of the baseline",
    "of limit": "the share that the leader reaches of the roofline limit, which is the speed that "
    "the machine's peak arithmetic and memory bandwidth would allow for this work",
    "bound by": "which of arithmetic, memory and cache sets the roofline limit",
}
RANKING_COLUMNS = {
    "95% interval": "where a candidate's own value lies. Two may overlap although one is behind",
    "ratio": "how many times worse than the leader",
    "ratio interval": "the bounds on that ratio, with which the verdict was tested",
}

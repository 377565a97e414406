from benchsweep.decide.advice.quieter import quieter_advice


def test_only_what_is_known_to_help_is_advised():
    quiet = {"allowed_cores": [0, 1], "pinned_cores": [1], "governor": "performance", "smt": False}
    assert quieter_advice([quiet, {}]) == ""
    for change, advice in (
        ({"pinned_cores": []}, "`pin: 1`"),
        ({"interleaved": False}, "`interleave: true`"),
        ({"governor": "powersave"}, "-g performance"),
        ({"turbo": True}, "turbo"),
        ({"smt": True}, "SMT"),
    ):
        said = quieter_advice([quiet, quiet | change])
        assert advice in said and ";" not in said

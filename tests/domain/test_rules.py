import pytest

from manille.domain import PRESETS, Rules, house_rules

OPTIONS = {
    "target": (101, 101, 101, 50),
    "deal_limit": (None, None, None, None),
    "no_trump": (False, True, True, False),
    "tapping": (False, True, True, False),
    "blind": (False, True, False, False),
    "tie": ("nothing", "double_next", "double_next", "nothing"),
    "max_multiplier": (None, None, None, None),
    "trick_points": (False, False, False, True),
    "sweep_bonus": (False, False, True, False),
    "must_beat": (False, False, True, True),
    "must_cut_partner": (True, True, False, False),
    "undercut": ("required", "required", "forbidden", "allowed"),
    "en_face": (False, False, False, False),
    "double_tap_no_trump": (True, True, True, True),
    "turned_card": (False, False, False, True),
}


@pytest.mark.parametrize("option", Rules.__struct_fields__)
def test_each_option_in_each_preset(option):
    presets = [PRESETS[name] for name in ("basic", "full", "flemish", "french")]
    assert tuple(getattr(rules, option) for rules in presets) == OPTIONS[option]


def test_full_is_the_default_and_options_go_on_top():
    assert house_rules() == PRESETS["full"]
    rules = house_rules("flemish", target=61)
    assert (rules.target, rules.must_beat) == (61, True)


@pytest.mark.parametrize(
    ("option", "value"),
    [
        ("target", 0),
        ("target", 1001),
        ("target", True),
        ("deal_limit", 0),
        ("deal_limit", 201),
        ("max_multiplier", 0),
        ("tie", "triple"),
        ("blind", "yes"),
        ("jokers", True),
        ("preset", "spanish"),
    ],
)
def test_an_impossible_option_is_named(option, value):
    with pytest.raises(ValueError, match=option):
        house_rules(**{option: value})

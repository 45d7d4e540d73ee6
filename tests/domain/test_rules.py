import pytest

from manille.domain import PRESETS, Rules, house_rules

OPTIONS = {
    "target": (101, 101, 101),
    "deal_limit": (None, None, None),
    "no_trump": (False, True, True),
    "tapping": (False, True, True),
    "blind": (False, True, False),
    "tie": ("nothing", "double_next", "double_next"),
    "max_multiplier": (None, None, None),
    "trick_points": (False, False, False),
    "sweep_bonus": (False, False, True),
    "must_beat": (False, False, True),
    "must_cut_partner": (True, True, False),
    "undercut": ("required", "required", "forbidden"),
}


@pytest.mark.parametrize("option", Rules.__struct_fields__)
def test_each_option_in_basic_full_and_flemish(option):
    presets = [PRESETS[name] for name in ("basic", "full", "flemish")]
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
        ("preset", "french"),
    ],
)
def test_an_impossible_option_is_named(option, value):
    with pytest.raises(ValueError, match=option):
        house_rules(**{option: value})

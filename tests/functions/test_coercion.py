import pytest

from a2ui_gateway.surface.coercion import to_bool, to_number, to_text


@pytest.mark.parametrize(
    ("value", "text"),
    [
        (None, ""),
        (False, "false"),
        (3.0, "3"),
        (-0.0, "0"),
        (0.1 + 0.2, "0.30000000000000004"),
        (1e16, "10000000000000000"),
        (1e21, "1e+21"),
        (0.00001, "0.00001"),
        (1.5e-7, "1.5e-7"),
        (float("-inf"), "-Infinity"),
        (["é", 4.0, None, {"a": True}], '["é",4,null,{"a":true}]'),
    ],
)
def test_text_is_javascripts(value, text):
    assert to_text(value) == text


def test_truth():
    assert all(map(to_bool, [True, -1, 0.5, "TRUE", {"valid": True}]))
    assert not any(map(to_bool, [None, 0, float("nan"), "false", "yes", [1], {}, {"valid": False}]))


def test_numbers():
    assert list(map(to_number, [True, " 12 ", "-.5", "1e3", "1.", 2.5])) == [1, 12, -0.5, 1000, 1, 2.5]
    others = [None, "", " ", "1,000", "1_0", "１２", "nan", "1e999", "9" * 5000, 10**400, [1]]
    assert set(map(to_number, others)) == {None}

from plait.report import Boxes, Dots, Grid, Scatter, Table


def test_a_table_as_markdown_escapes_its_bars():
    assert Table(["a|b", "n"], [["c|d", "1"]], "lr").markdown().splitlines() == [
        r"| a\|b | n |",
        "| --- | ---: |",
        r"| c\|d | 1 |",
    ]


def test_a_box_has_percentiles():
    assert Boxes("", {"a": list(range(101))}).marks == {"a": [5, 25, 50, 75, 95]}


def test_dots_always_show_zero_and_a_grid_passes_over_blanks():
    assert Dots("", ["a"], {"s": [5.0]}).axis.ticks == [0, 1, 2, 3, 4, 5]
    assert Grid("", ["1", "2", "3"], {"a": [0.0, None, 1.0]}, "").axis.at(0.5) == 0.5


def test_values_that_differ_only_by_rounding_get_an_axis():
    assert Grid("", ["1", "2"], {"a": [1.0, 1 - 2e-16]}, "").axis.at(1.0) == 1


def test_a_logarithmic_scatter_ticks_at_powers_of_ten_and_drops_a_covered_name():
    points = {"a": (1, 0.0), "b": (10, 1.0), "c": (10, 0.99), "d": (100, 0.5)}
    figure = Scatter("", points, "", "", log_x=True)
    assert figure.x_ticks == {1: 0, 10: 0.5, 100: 1}
    assert figure.places["b"] == (0.5, 1) and figure.labelled == ["a", "b", "d"]

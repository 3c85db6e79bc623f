from fetcher.output.terminal import Layout, Page

ADDRESS = "https://vendor.example/docs/models/deprecations.html"


def lines(write, width=30):
    page = Page(Layout(width))
    write(page)
    return str(page).splitlines()


def test_an_address_is_never_broken():
    printed = lines(lambda page: page.text(f"See {ADDRESS} for more", hang=2))
    assert printed == ["See", f"  {ADDRESS}", "  for more"]


def test_a_field_starts_beside_its_name_and_a_list_has_a_line_for_each():
    printed = lines(lambda page: page.fields([("By", [ADDRESS, "b"]), ("In", []), ("At", 0)]))
    assert printed == [f"  By  {ADDRESS}", "      b", "  At  0"]


def test_rows_are_in_line_for_as_long_as_they_fit_together():
    rows = [("a", "", "x" * 20), ("bbb", "", "y"), ("c" * 20, "", "z"), ("d", "", "w")]
    assert lines(lambda page: page.columns(rows)) == [
        f"  a    {'x' * 20}",
        "  bbb  y",
        f"  {'c' * 20}  z",
        f"  {'d':20}  w",
    ]


def test_a_long_row_breaks_between_cells_and_widens_no_column():
    rows = [("a", "-> 2", "x"), ("b" * 24, "-> 3.0", "y"), ("cc", "-> 4", "z")]
    assert lines(lambda page: page.columns(rows)) == [
        "  a   -> 2  x",
        f"  {'b' * 24}",
        "      -> 3.0  y",
        "  cc  -> 4  z",
    ]

import pytest
from playwright.sync_api import expect


def test_a_fresh_server_asked_first_for_an_inner_page_shows_the_whole_app(start_server, new_visitor):
    with start_server() as fresh:
        visitor = new_visitor(fresh).open("model")
        menu = visitor.page.get_by_test_id("stTopNavLink")
        assert {"Start", "Data", "Patient"} <= set(menu.all_inner_texts())
        assert visitor.page.locator("h1").all_inner_texts() == ["Model"]
        visitor.go("Start")


def test_the_start_page_shows_the_example_with_and_without_borrowing(server, new_visitor):
    legend = new_visitor(server).open().page.locator(".js-plotly-plot .legendtext")
    expect(legend).to_have_text(["Target alone", "Trans-Cox"])


@pytest.mark.parametrize("path", ["model", "validation", "patient"])
def test_a_page_opened_with_nothing_loaded_says_what_to_do(server, new_visitor, path):
    new_visitor(server).open(path).sees("Try an example")

from urllib.parse import parse_qs, urlsplit

import pytest
from ddgs.engines import ENGINES

from react_ui.tools.web import web_search
from react_ui.tools.web.web_search import make_web_search

WIKI = "/en/w/api.php"
NOTHING = {"batchcomplete": True}
PAGES = {
    "query": {
        "pages": [
            {"index": 2, "title": "Sea otter", "fullurl": "https://wiki.test/Sea_otter"},
            {
                "index": 1,
                "title": "Otter",
                "fullurl": "https://wiki.test/Otter",
                "extract": "Otters are mammals.\n" + "They swim. " * 99,
            },
        ]
    }
}
RESULTS = "".join(
    f'<div class="result__body"><h2>{title}</h2><a href="{url}">On otters.</a></div>'
    for title, url in [
        ("Otter facts", "https://zoo.test/otter"),
        ("Otter again", "https://wiki.test/Otter"),
        ("Otter script", "javascript:alert(1)"),
    ]
)


def test_the_engines_that_we_name_exist():
    assert set(web_search.ENGINES.split(",")) <= set(ENGINES["text"])


@pytest.fixture
def services(stand_in, monkeypatch):
    monkeypatch.setattr(web_search, "WIKIPEDIA_API", stand_in.url + "/{language}/w/api.php")
    monkeypatch.setattr(web_search, "ENGINES", "duckduckgo")
    monkeypatch.setattr(ENGINES["text"]["duckduckgo"], "search_url", f"{stand_in.url}/html")
    stand_in.reply(WIKI, PAGES)
    stand_in.reply("/html", f"<html><body>{RESULTS}</body></html>")
    return stand_in


def wikipedia_requests(services):
    return [request for request in services.requests if "api.php" in request.path]


def test_merges_both_services_compactly(services, use):
    result = use(make_web_search("me@school.test"), query="otter & co")
    assert [each.title for each in result.sources] == ["Otter", "Sea otter", "Otter facts"]
    assert result.text.startswith("Otter <https://wiki.test/Otter>\nOtters are mammals. They")
    assert len(result.text) < 600
    [request] = wikipedia_requests(services)
    assert "(me@school.test)" in request.headers["user-agent"]
    assert parse_qs(urlsplit(request.path).query)["gsrsearch"] == ["otter & co"]


def test_chinese_goes_to_the_chinese_wikipedia(services, use):
    services.reply("/zh/w/api.php", PAGES)
    assert use(make_web_search(), query="水獭").sources[0].title == "Otter"
    assert wikipedia_requests(services)[0].path.startswith("/zh/")


@pytest.mark.parametrize("broken", [WIKI, "/html"])
def test_one_service_is_enough(services, use, broken):
    services.routes[broken] = services.routes["/drop"]
    result = use(make_web_search(), query="otter")
    assert not result.failed and len(result.sources) == 2


def test_no_results(services, use):
    services.reply(WIKI, NOTHING)
    services.reply("/html", "<html></html>")
    result = use(make_web_search(), query="qqq")
    assert not result.failed and result.text.startswith("No results.")


def test_offline(services, use):
    services.routes[WIKI] = services.routes["/html"] = services.routes["/drop"]
    result = use(make_web_search(), query="otter")
    assert result.failed and result.text.count("offline") == 2


@pytest.mark.parametrize(
    ("body", "status", "cause"),
    [
        ("<html>Slow down</html>", 429, "Wikipedia is limiting requests"),
        ({"error": {"code": "ratelimited"}}, 200, "Wikipedia is limiting requests"),
        ({"error": {"code": "search-backend-error"}}, 200, "search-backend-error"),
        ("", 503, "HTTP 503"),
        ("<html>Log in to the Wi-Fi</html>", 200, "could not be read"),
    ],
)
def test_failures_are_told_apart(services, use, body, status, cause):
    services.reply(WIKI, body, status)
    services.reply("/html", "", 202)
    result = use(make_web_search(), query="otter")
    assert result.failed and cause in result.text and "offline" not in result.text


def test_retry_after_is_honoured(services, use):
    services.reply(WIKI, "", 429, retry_after="600")
    tool = make_web_search()
    assert use(tool, query="otter").sources and use(tool, query="otters").sources
    assert len(wikipedia_requests(services)) == 1


def test_a_slow_service_is_given_up(services, use, monkeypatch):
    monkeypatch.setattr(web_search, "MAX_SECONDS", 1)
    services.drip(WIKI)
    services.drip("/html")
    assert use(make_web_search(), query="otter").text.count("did not answer in time") == 2


@pytest.mark.parametrize("query", [" ", "word " * 100])
def test_an_unusable_query_is_not_sent(services, use, query):
    assert use(make_web_search(), query=query).failed
    assert not services.requests

import json
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from react_ui.tools.calling import call_tool
from react_ui.tools.tool import ToolContext


@pytest.fixture(scope="session")
def use():
    """Calls a tool as the agent does, and gives its result."""

    def use(tool, context=None, **arguments):
        *_, result = call_tool(tool, arguments, context or ToolContext())
        return result

    return use


@dataclass
class StandIn:
    """A loopback server. `routes` maps a path to a function that is given the request."""

    url: str = ""
    routes: dict = field(default_factory=dict)
    requests: list = field(default_factory=list)
    closing: threading.Event = field(default_factory=threading.Event)

    def reply(self, path, body, status=200, **headers):
        if isinstance(body, dict):
            body, headers = json.dumps(body), {"content_type": "application/json", **headers}
        data = body.encode() if isinstance(body, str) else body

        def send(request):
            request.send_response(status)
            for name, value in {"content_type": "text/html", **headers}.items():
                request.send_header(name.replace("_", "-"), value)
            request.end_headers()
            request.wfile.write(data)

        self.routes[path] = send
        return self.url + path

    def drip(self, path):
        """Answers at once but never finishes. The event is set when the caller hangs up."""
        hung_up = threading.Event()

        def send(request):
            request.send_response(200)
            request.end_headers()
            try:
                while not self.closing.wait(0.02):
                    request.wfile.write(b" ")
            except OSError:
                hung_up.set()

        self.routes[path] = send
        return hung_up


@pytest.fixture
def stand_in():
    site = StandIn()

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.body = self.rfile.read(int(self.headers.get("content-length", 0)))
            site.requests.append(self)
            site.routes.get(self.path.partition("?")[0], lambda each: each.send_error(404))(self)

        do_POST = do_GET

        def log_message(self, *arguments):
            pass

    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    server.handle_error = lambda *arguments: None  # callers hang up on purpose
    site.url = f"http://127.0.0.1:{server.server_port}"
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    site.routes["/drop"] = lambda request: request.connection.close()
    yield site
    site.closing.set()
    server.shutdown()
    server.server_close()

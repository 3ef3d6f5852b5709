"""Stand-ins for model servers, which follow their makers' source or documentation."""

import json


def delta(finish=None, **fields):
    return {"choices": [{"index": 0, "delta": fields, "finish_reason": finish}]}


def stream(*events, whole=True):
    """A callable among the events is run at that point."""

    def respond(exchange):
        exchange.send_response(200)
        exchange.send_header("Content-Type", "text/event-stream")
        exchange.send_header("Transfer-Encoding", "chunked")
        exchange.end_headers()
        exchange.close_connection = True
        for event in events:
            if callable(event):
                event(exchange)
                continue
            data = event if isinstance(event, str) else json.dumps(event, ensure_ascii=False)
            line = f": ping\n\ndata: {data}\n\n".encode()
            exchange.wfile.write(b"%x\r\n%s\r\n" % (len(line), line))
        if whole:
            exchange.wfile.write(b"0\r\n\r\n")

    return respond


def says(*pieces, finish="stop"):
    return stream(*(delta(content=piece) for piece in pieces), delta(finish), "[DONE]")


def fails(status, message="Oops", param=None, **headers):
    headers = headers or {"Retry_After_Ms": "1"}  # or the tests would wait for seconds
    error = {"error": {"message": message, "param": param}}
    return lambda exchange: exchange.reply(error, status, **headers)


def calls(*parts, **fields):
    """Each part is an index, an id, a name and some of the arguments."""
    functions = [
        {"index": index, "id": id, "function": {"name": name, "arguments": arguments}}
        for index, id, name, arguments in parts
    ]
    return delta(tool_calls=functions, **fields)


class StandIn:
    """A server of no known kind, until it is made like one."""

    def __init__(self):
        self.cards = [{"id": "tiny", "owned_by": "someone"}]
        self.listing = lambda exchange: exchange.reply({"data": self.cards})
        self.pages = {}  # each a function that gives the JSON at its path
        self.refusal = lambda body: None
        self.replies, self.bodies, self.headers = [], [], []

    def __call__(self, exchange):
        self.headers.append(exchange.headers)
        path = exchange.path.partition("?")[0]
        if path == "/v1/models":
            self.listing(exchange)
        elif path == "/v1/chat/completions":
            self.bodies.append(json.loads(exchange.body))
            (self.refusal(self.bodies[-1]) or self.replies.pop(0))(exchange)
        elif path in self.pages:
            exchange.reply(self.pages[path]())
        else:
            exchange.reply("404 page not found", 404)

    def like_ollama(self):
        """It loads a model at the first request, and lists its context only then."""
        names = ["qwen3:latest", "gemma3:1b", "nomic-embed-text:latest"]
        self.cards = [{"id": name, "owned_by": "library"} for name in names]
        running = [{"name": name, "context_length": 32_768} for name in names]
        self.pages = {"/api/ps": lambda: {"models": running if self.bodies else []}}
        self.replies = [says("Hi", finish="length")]
        self.refusal = lambda body: (
            "tools" in body
            and body["model"] == "gemma3:1b"
            and fails(400, "registry.ollama.ai/library/gemma3:1b does not support tools")
        )

    def like_lm_studio(self):
        """It answers 200 at any path, and its own API has the context of what is loaded."""
        names = ["qwen3-4b", "text-embedding-nomic-embed-text-v1.5"]
        self.cards = [{"id": name, "owned_by": "organization_owner"} for name in names]
        loaded = [{"id": "qwen3-4b", "config": {"context_length": 32_768}}]
        model = {"key": "qwen3-4b", "max_context_length": 262_144}
        self.replies = [says("Hi", finish="length")]
        self.pages = {
            "/api/ps": lambda: {"error": "Unexpected endpoint or method. (GET /api/ps)"},
            "/api/v1/models": lambda: {
                "models": [{**model, "loaded_instances": loaded if self.bodies else []}]
            },
        }

    def like_vllm(self):
        self.cards = [{"id": "tiny", "owned_by": "vllm", "max_model_len": 32_768}]

    def like_llama_cpp(self, **abilities):
        self.cards = [{"id": "tiny.gguf", "owned_by": "llamacpp"}]
        props = {"default_generation_settings": {"n_ctx": 32_768}, "chat_template_caps": abilities}
        self.pages = {"/props": lambda: props}

    def like_a_router(self):
        sizes = {"small": 8192, "large": 32_768}
        providers = [{"provider": name, "context_length": size} for name, size in sizes.items()]
        self.cards = [{"id": "tiny", "providers": providers}, {"id": "huge"}]

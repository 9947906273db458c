"""As much of the Hub's HTTP interface as the real client needs to push a model and pull it by name."""

import base64
import hashlib
import json
import re
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread
from urllib.parse import unquote, urlsplit

import pytest


@contextmanager
def serving_hub(home):
    """Starts a `FakeHub`, and points this process and its children at it, with their cache in `home`."""
    from huggingface_hub import constants, hf_api

    with FakeHub() as server, pytest.MonkeyPatch.context() as patch:
        patch.setenv("HF_ENDPOINT", server.url)
        patch.setenv("HF_TOKEN", "hf_for_the_fake_hub")
        # The client read its environment when it was imported.
        paths = {"HF_HOME": str(home), "HF_HUB_CACHE": str(home / "hub")}
        client = {"HF_HUB_DISABLE_XET": True, "HF_HUB_OFFLINE": False, "HF_HUB_ETAG_TIMEOUT": 60}
        for name, value in (paths | client).items():
            patch.setenv(name, str(value))
            patch.setattr(constants, name, value)
        template = constants.HUGGINGFACE_CO_URL_TEMPLATE.replace(constants.ENDPOINT, server.url)
        patch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
        patch.setattr(constants, "ENDPOINT", server.url)
        patch.setattr(hf_api.api, "endpoint", server.url)
        patch.setattr("transformers.utils.hub._hf_api", None)
        Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()


class FakeHub(ThreadingHTTPServer):
    """`repos["owner/name"]` maps each path to its bytes. A bare name belongs to the user `me`."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.repos = {}
        self.private = set()

    def commit_of(self, repo):
        return digest(repr([(path, digest(data)) for path, data in self.repos[repo].items()]).encode())


def digest(data):
    return hashlib.sha1(data).hexdigest()


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        hub, body = self.server, self.rfile.read(int(self.headers["Content-Length"]))
        match self.path_parts():
            case ["api", "repos", "create"]:
                request = json.loads(body)
                repo = f"{request.get('organization') or 'me'}/{request['name']}"
                hub.repos.setdefault(repo, {})
                if request.get("private") or request.get("visibility") == "private":
                    hub.private.add(repo)
                self.reply({"url": f"{hub.url}/{repo}"})
            case ["api", "models", _, _, "preupload", _]:
                mode = {"uploadMode": "regular", "shouldIgnore": False}
                self.reply({"files": [{"path": file["path"], **mode} for file in json.loads(body)["files"]]})
            case ["api", "models", owner, name, "commit", _]:
                repo = f"{owner}/{name}"
                for line in map(json.loads, body.splitlines()):
                    if line["key"] == "file":
                        hub.repos[repo][line["value"]["path"]] = base64.b64decode(line["value"]["content"])
                commit = hub.commit_of(repo)
                self.reply({"commitOid": commit, "commitUrl": f"{hub.url}/{repo}/commit/{commit}"})
            case ["api", "validate-yaml"]:
                self.reply({})
            case _:
                self.reply({}, 404)

    def do_GET(self):
        hub, parts = self.server, self.path_parts()
        owner, name, *rest = [*parts[2:], "", ""] if parts[0] == "api" else [*parts, ""]
        repo = f"{owner}/{name}"
        if repo not in hub.repos:
            return self.reply({}, 404, {"X-Error-Code": "RepoNotFound"})
        files, commit = hub.repos[repo], hub.commit_of(repo)
        match [part for part in rest if part]:
            case [] | ["revision", _]:
                self.reply({"id": repo, "sha": commit, "siblings": [{"rfilename": path} for path in files]})
            case ["tree", _]:
                entries = [
                    {"path": path, "size": len(data), "oid": digest(data)} for path, data in files.items()
                ]
                self.reply([{"type": "file", **entry} for entry in entries])
            case ["resolve", _, *path] if (data := files.get("/".join(path))) is not None:
                self.reply(data, 200, {"X-Repo-Commit": commit, "ETag": f'"{digest(data)}"'})
            case _:
                self.reply({}, 404, {"X-Error-Code": "EntryNotFound", "X-Repo-Commit": commit})
        return None

    do_HEAD = do_GET

    def path_parts(self):
        return re.findall("[^/]+", unquote(urlsplit(self.path).path)) or [""]

    def reply(self, content, status=200, headers=None):
        body = content if isinstance(content, bytes) else json.dumps(content).encode()
        self.send_response(status)
        for name, value in {"Content-Length": len(body), **(headers or {})}.items():
            self.send_header(name, str(value))
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(body)

    def log_message(self, *_):
        pass

"""As much of the Hub's HTTP interface as a push and a load need, in memory and on loopback."""

import base64
import hashlib
import json
import re
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote, urlsplit


class FakeHub(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.repos = {}
        self.repos_read = set()

    def commit_of(self, repo):
        return hashlib.sha1(repr(sorted(self.repos[repo].items())).encode()).hexdigest()


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        path, hub = self._path(), self.server
        body = self.rfile.read(int(self.headers["Content-Length"]))
        repo = "/".join(path.split("/")[3:5])
        if path == "/api/repos/create":
            asked = json.loads(body)
            repo = f"{asked['organization']}/{asked['name']}"
            hub.repos.setdefault(repo, {})
            self._reply({"url": f"{hub.url}/{repo}"})
        elif "/preupload/" in path:
            plain = {"uploadMode": "regular", "shouldIgnore": False}
            self._reply({"files": [file | plain for file in json.loads(body)["files"]]})
        elif "/commit/" in path:
            for line in map(json.loads, body.splitlines()):
                if line["key"] == "file":
                    file = line["value"]
                    hub.repos[repo][file["path"]] = base64.b64decode(file["content"])
            commit = hub.commit_of(repo)
            self._reply({"commitUrl": f"{hub.url}/{repo}/commit/{commit}", "commitOid": commit})
        else:
            self._reply({}, 200 if path == "/api/validate-yaml" else 404)

    def do_GET(self):
        hub = self.server
        api, repo, rest = re.match(r"(/api/models)?/([^/]+/[^/]+)(.*)", self._path()).groups()
        if api or "/resolve/" in rest:
            hub.repos_read.add(repo)
        if repo not in hub.repos:
            return self._reply({}, 404, {"X-Error-Code": "RepoNotFound"})
        files, commit = hub.repos[repo], hub.commit_of(repo)
        name, headers = rest.split("/", 3)[3:], {"X-Repo-Commit": commit}
        if api and not rest.startswith("/tree/"):
            siblings = [{"rfilename": name} for name in files]
            return self._reply({"id": repo, "sha": commit, "siblings": siblings})
        if api and not name:
            entry = {"type": "file", "oid": commit}
            return self._reply([entry | {"path": n, "size": len(f)} for n, f in files.items()])
        if api or name[0] not in files:
            return self._reply({}, 404, headers | {"X-Error-Code": "EntryNotFound"})
        content = files[name[0]]
        return self._reply(content, 200, headers | {"ETag": hashlib.sha1(content).hexdigest()})

    do_HEAD = do_GET

    def _path(self):
        return unquote(urlsplit(self.path).path)

    def _reply(self, content, status=200, headers=None):
        body = content if isinstance(content, bytes) else json.dumps(content).encode()
        self.send_response(status)
        for name, value in {"Content-Length": len(body), **(headers or {})}.items():
            self.send_header(name, str(value))
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(body)

    def log_message(self, *arguments):
        pass

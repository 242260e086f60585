// usage: node registry.js FOLDER COMMAND...
// Runs the command with npm set to a registry on the loopback address that has only the folder's packages.
const { execFileSync, spawn } = require("node:child_process");
const fs = require("node:fs");
const http = require("node:http");
const path = require("node:path");

const [folder, command, ...args] = process.argv.slice(2);
const answers = new Map();
const server = http.createServer((request, response) => {
  response.writeHead(answers.has(request.url) ? 200 : 404).end(answers.get(request.url));
});

server.listen(0, "127.0.0.1", () => {
  const registry = `http://127.0.0.1:${server.address().port}`;
  for (const name of fs.readdirSync(folder).filter((name) => name.endsWith(".tgz"))) {
    const file = path.join(folder, name);
    const manifest = JSON.parse(execFileSync("tar", ["-xzOf", file, "package/package.json"]));
    const versions = { [manifest.version]: { ...manifest, dist: { tarball: `${registry}/${name}` } } };
    answers.set(`/${name}`, fs.readFileSync(file));
    answers.set(`/${manifest.name}`, JSON.stringify({ "dist-tags": { latest: manifest.version }, versions }));
  }
  const env = { ...process.env, npm_config_registry: registry, npm_config_noproxy: "127.0.0.1" };
  spawn(command, args, { env, stdio: "inherit" }).on("exit", (status) => process.exit(status ?? 1));
});

// A registry with one package, `money`, whose archives are in the folder that is given. It prints its port.
const { createHash } = require("node:crypto");
const { readFileSync, readdirSync } = require("node:fs");

const folder = process.argv[2];
const server = require("node:http").createServer((request, response) => {
  const archive = /^\/money\/-\/(money-[\d.]+\.tgz)$/.exec(request.url)?.[1];
  if (archive) return response.end(readFileSync(`${folder}/${archive}`));
  if (request.url !== "/money") return response.writeHead(404).end();
  const versions = {};
  const time = {};
  for (const name of readdirSync(folder)) {
    const version = name.slice("money-".length, -".tgz".length);
    const integrity = `sha512-${createHash("sha512")
      .update(readFileSync(`${folder}/${name}`))
      .digest("base64")}`;
    const dist = { tarball: `http://${request.headers.host}/money/-/${name}`, integrity };
    versions[version] = { name: "money", version, dist };
    time[version] = "2020-01-01T00:00:00.000Z";
  }
  response.setHeader("content-type", "application/json");
  response.end(JSON.stringify({ name: "money", "dist-tags": { latest: "1.0.0" }, versions, time }));
});
server.listen(0, "127.0.0.1", () => console.log(server.address().port));

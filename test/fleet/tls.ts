// What stands before a server in earnest: TLS, and a check of the API key.
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { connect, createSecureServer } from "node:http2";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { scratchFolder } from "../support/project.ts";

const NAME = "temporal.test";
const KEY = "a-key-for-this-test";
const GRPC = { ":status": 200, "content-type": "application/grpc" };

function certificates() {
  const folder = scratchFolder();
  const make = (name, ...flags) => {
    const key = ["-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes", "-keyout", `${name}.key`];
    const args = ["req", "-x509", ...key, "-subj", `/CN=${name}`, "-out", `${name}.pem`, ...flags];
    execFileSync("openssl", args, { cwd: folder, stdio: "pipe" });
    return { key: join(folder, `${name}.key`), cert: join(folder, `${name}.pem`) };
  };
  const authority = make("authority");
  const signed = ["-CA", authority.cert, "-CAkey", authority.key, "-addext", "basicConstraints=CA:FALSE"];
  const [server, client] = [NAME, "client"].map((name) =>
    make(name, ...signed, "-addext", `subjectAltName=DNS:${name}`),
  );
  return { authority, server, client };
}

function relay(stream, headers, upstream) {
  const { ":scheme": _, ":authority": __, ...rest } = headers;
  const call = upstream.request(rest, { endStream: false });
  let trailers = {};
  call.on("trailers", (given) => (trailers = given));
  call.on("response", (given) => {
    if (stream.closed) return;
    if ("grpc-status" in given) return stream.respond(given, { endStream: true });
    stream.respond(given, { waitForTrailers: true });
    stream.on("wantTrailers", () => stream.sendTrailers(trailers));
    call.pipe(stream);
  });
  call.on("error", () => stream.destroy());
  stream.on("close", () => call.destroy());
  stream.pipe(call);
}

/** Returns its address, the settings that reach the server through it, and the methods that were called. */
export async function guard(address) {
  const { authority, server, client } = certificates();
  const upstream = connect(`http://${address}`).on("error", () => {});
  const [key, cert, ca] = [server.key, server.cert, authority.cert].map((file) => readFileSync(file));
  const called = new Set();
  const proxy = createSecureServer({ key, cert, ca, requestCert: true }).on("stream", (stream, headers) => {
    stream.on("error", () => {});
    if (headers.authorization !== `Bearer ${KEY}`)
      return stream.respond({ ...GRPC, "grpc-status": 16, "grpc-message": "Bad key" }, { endStream: true });
    called.add(headers[":path"].split("/").at(-1));
    relay(stream, headers, upstream);
  });
  await once(proxy.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => {
    proxy.close();
    upstream.destroy();
  });
  const settings = {
    TEMPORAL_NAMESPACE: "team",
    TEMPORAL_API_KEY: KEY,
    TEMPORAL_TLS_SERVER_NAME: NAME,
    TEMPORAL_TLS_SERVER_CA_CERT_PATH: authority.cert,
    TEMPORAL_TLS_CLIENT_CERT_PATH: client.cert,
    TEMPORAL_TLS_CLIENT_KEY_PATH: client.key,
  };
  return { address: `127.0.0.1:${proxy.address().port}`, settings, called };
}

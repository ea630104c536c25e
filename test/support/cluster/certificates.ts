import { execFileSync } from "node:child_process";
import { chmodSync, chownSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";

/** A CA, a certificate that it signed for this machine, and a CA that signed nothing. Returns their paths. */
export function makeCertificates(folder) {
  const path = (name) => join(folder, name);
  const issue = (name, ...more) => {
    const request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2".split(" ");
    const files = ["-subj", `/CN=${name}`, "-keyout", `${name}.key`, "-out", `${name}.crt`];
    execFileSync("openssl", [...request, ...files, ...more], { cwd: folder, stdio: "pipe" });
  };
  issue("ca");
  issue("other-ca");
  const extensions = ["subjectAltName=DNS:localhost,IP:127.0.0.1", "basicConstraints=CA:FALSE"];
  issue("server", "-CA", "ca.crt", "-CAkey", "ca.key", ...extensions.flatMap((one) => ["-addext", one]));
  const [cert, key, keyStore] = [path("server.crt"), path("server.key"), path("server.pem")];
  writeFileSync(keyStore, Buffer.concat([readFileSync(key), readFileSync(cert)]));
  // Postgres does not run as root, and wants a key of its own.
  if (process.getuid() === 0) {
    chmodSync(folder, 0o711);
    chownSync(key, Number(execFileSync("id", ["-u", "postgres"])), 0);
  }
  return { ca: path("ca.crt"), otherCa: path("other-ca.crt"), cert, key, keyStore };
}

// Preloaded into a server, this keeps in SYNCED_COPY all that a disk is sure to hold: each file as it was at its last
// sync, and each folder's names likewise. As on ext4, the sync of a file also saves its own name.
const fs = require("node:fs");
const { basename, dirname, join } = require("node:path");

const idOf = (path) => {
  const found = fs.statSync(path, { bigint: true, throwIfNoEntry: false });
  return found && `${found.isDirectory() ? "folder" : "file"}-${found.ino}-${found.birthtimeNs}`;
};

function record(fd) {
  const [path, copy] = [fs.readlinkSync(`/proc/self/fd/${fd}`), process.env.SYNCED_COPY];
  const id = idOf(path);
  const name = (folder, entry, target) => {
    fs.mkdirSync(join(copy, idOf(folder)), { recursive: true });
    if (target) fs.writeFileSync(join(copy, idOf(folder), entry), target);
  };
  if (id?.startsWith("file")) {
    fs.copyFileSync(path, join(copy, "draft"));
    fs.renameSync(join(copy, "draft"), join(copy, id));
    name(dirname(path), basename(path), id);
  } else if (id) {
    const entries = fs.readdirSync(path);
    name(path);
    for (const entry of entries) name(path, entry, idOf(join(path, entry)));
    for (const entry of fs.readdirSync(join(copy, id))) if (!entries.includes(entry)) fs.rmSync(join(copy, id, entry));
  }
}

/** Writes to `target` what a power cut would leave of `folder`. */
exports.afterPowerCut = function restore(copy, folder, target, id = idOf(folder)) {
  const stored = join(copy, id);
  if (id.startsWith("file")) return fs.writeFileSync(target, fs.existsSync(stored) ? fs.readFileSync(stored) : "");
  fs.mkdirSync(target, { recursive: true });
  for (const name of fs.existsSync(stored) ? fs.readdirSync(stored) : []) {
    const inner = fs.readFileSync(join(stored, name), "utf8");
    if (inner) restore(copy, folder, join(target, name), inner);
  }
};

if (process.env.SYNCED_COPY) {
  const { fdatasyncSync } = fs;
  fs.fdatasyncSync = (fd) => {
    fdatasyncSync(fd);
    record(fd);
  };
  void fs.promises.open(__filename).then((handle) => {
    const handles = Object.getPrototypeOf(handle);
    const { sync } = handles;
    handles.sync = async function () {
      await sync.call(this);
      record(this.fd);
    };
    return handle.close();
  });
}

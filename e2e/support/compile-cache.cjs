// Preloaded into the product's processes, so that hundreds of them do not each compile the same megabytes of JavaScript.
// It stands in for NODE_COMPILE_CACHE, which Node 20 lacks. A cached module runs the same code as any other.
const { existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } = require("node:fs");
const Module = require("node:module");
const { dirname, join } = require("node:path");
const { cachedDataVersionTag } = require("node:v8");
const { Script } = require("node:vm");
const { threadId } = require("node:worker_threads");

const SMALLEST_CACHED = 8000;
/** A server is killed rather than ended, and has compiled most of what it needs by then. */
const SAVE_AFTER_MS = 3000;

const unsaved = new Map();

/** The tag changes with V8's flags. The folder lasts for one run of the tests, in which no module changes. */
function cacheOf(filename) {
  const name = filename.slice(-200).replace(/\W/g, "_");
  return join(process.env.TEST_COMPILE_CACHE, `${cachedDataVersionTag()}${name}`);
}

/** A cached script cannot call `import()`. Next's runtimes do so only for features that the product does not use. */
function isCacheable(source, filename) {
  return source.length >= SMALLEST_CACHED && (filename.endsWith(".runtime.prod.js") || !/\bimport\(/.test(source));
}

const compile = Module.prototype._compile;
Module.prototype._compile = function (source, filename, format) {
  if (format === "module" || !isCacheable(source, filename)) return compile.call(this, source, filename, format);
  const cache = cacheOf(filename);
  const cachedData = existsSync(cache) ? readFileSync(cache) : undefined;
  const script = new Script(Module.wrap(source), { filename, cachedData });
  if (!cachedData) unsaved.set(filename, script);
  const require = Module.createRequire(filename);
  return script.runInThisContext().call(this.exports, this.exports, require, this, filename, dirname(filename));
};

function save() {
  for (const [filename, script] of unsaved) {
    const cache = cacheOf(filename);
    if (existsSync(cache)) continue;
    const partial = `${cache}.${process.pid}.${threadId}`;
    mkdirSync(dirname(cache), { recursive: true });
    writeFileSync(partial, script.createCachedData());
    renameSync(partial, cache);
  }
  unsaved.clear();
}

setTimeout(save, SAVE_AFTER_MS).unref();
process.on("exit", save);

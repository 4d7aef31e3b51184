import { createHash } from "node:crypto";
import { setImmediate } from "node:timers/promises";
import { Zip, ZipDeflate } from "fflate";
import { InputError } from "../../lib/errors";

/** Larger files need ZIP64, which fflate does not write. */
const MAX_BYTES = 2 ** 32 - 2 ** 24;

export interface PackedFile {
  name: string;
  bytes: number;
  sha256: string;
}

/** Writes a ZIP archive a file at a time, in flat memory, and keeps each file's digest. */
export class ZipWriter {
  readonly files: PackedFile[] = [];
  readonly #ready: Uint8Array[] = [];
  readonly #zip = new Zip((error, chunk) => {
    if (error) throw error;
    this.#ready.push(chunk);
  });

  async *add(name: string, texts: AsyncIterable<string> | Iterable<string>): AsyncGenerator<Uint8Array> {
    const file = new ZipDeflate(name, { level: 3 });
    const hash = createHash("sha256");
    let bytes = 0;
    this.#zip.add(file);
    for await (const text of texts) {
      const chunk = Buffer.from(text);
      bytes += chunk.length;
      if (bytes > MAX_BYTES)
        throw new InputError(`${name} would exceed 4 GB, too much for a pack. Use \`export events\` for it.`);
      hash.update(chunk);
      file.push(chunk);
      yield* this.#ready.splice(0);
      // SQLite answers synchronously, and the server has other requests to see to.
      await setImmediate();
    }
    file.push(new Uint8Array(), true);
    this.files.push({ name, bytes, sha256: hash.digest("hex") });
    yield* this.#ready.splice(0);
  }

  end(): Uint8Array[] {
    this.#zip.end();
    return this.#ready.splice(0);
  }
}

import { createReadStream, createWriteStream } from "node:fs";
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pipeline } from "node:stream/promises";
import { InputError } from "../../lib/errors";
import { type Compression, compressionOf, DamagedArchiveError, decompress } from "./decompress";
import { type Bytes, peek } from "./peek";

/**
 * Gives the same bytes, but those of an archive only once it has been decompressed to its end. Its checksum comes last, and by then
 * garbled lines would have been stored. Without `reopen`, an archive waits in a temporary file.
 */
export async function* verified(bytes: Bytes, reopen?: () => Bytes): Bytes {
  const { head, all } = await peek(bytes, ({ length }) => length >= 4);
  const compression = compressionOf(head);
  if (!compression) return yield* all;
  if (reopen) {
    await verify(all, compression);
    return yield* reopen();
  }
  const folder = await mkdtemp(join(tmpdir(), "egresscope-"));
  try {
    const open = () => createReadStream(join(folder, "archive"));
    await pipeline(all, createWriteStream(join(folder, "archive")));
    yield* verified(open(), open);
  } finally {
    await rm(folder, { recursive: true });
  }
}

async function verify(archive: Bytes, compression: Compression): Promise<void> {
  try {
    for await (const _ of decompress(archive, compression));
  } catch (error) {
    // Any other fault comes again when the archive is read, after the lines before it.
    if (!(error instanceof DamagedArchiveError) || error.isTextSound) return;
    throw new InputError(
      `${error.message}. Any of its lines may be garbled, so none was stored. To take that risk, pipe it in with \`${compression} -dc\``,
    );
  }
}
